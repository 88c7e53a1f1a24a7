fn main() {
    // These folders are embedded in the binary, and cargo would not notice a change in them.
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=presets");
}
