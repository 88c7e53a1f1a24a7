fn main() -> std::process::ExitCode {
    virga::cli::main()
}
