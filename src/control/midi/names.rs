//! Naming a device so that it is the same under any port number.

/// The name of virga's own ports.
pub const CLIENT: &str = "virga";

/// JACK numbers the clients that share a name: `virga-01`.
pub fn is_own(port: &str) -> bool {
    let client = port.split(':').next().unwrap_or_default();
    client.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-') == CLIENT
}

/// Drops ALSA's `24:0`, a2jmidid's `[24]` and Windows' `2- `, and the client's name where the
/// port's repeats it.
pub fn device_name(port: &str) -> String {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut name = String::new();
    for word in port.split_whitespace() {
        let alsa = word.split_once(':').is_some_and(|(client, port)| is_number(client) && is_number(port));
        let bridged = word.strip_prefix('[').and_then(|word| word.strip_suffix(']')).is_some_and(is_number);
        let windows = word.trim_start_matches('(').strip_suffix('-').is_some_and(is_number);
        if windows && word.starts_with('(') {
            name.push('(');
        } else if !(alsa || bridged || windows) {
            name.extend([word, " "]);
        }
    }
    match name.trim().split_once(':') {
        Some((client, port)) if port.starts_with(client) && !port.is_empty() => port.into(),
        _ if name.is_empty() => "MIDI".into(),
        _ => name.trim().into(),
    }
}

/// The second of two like devices is `NAME #2`.
pub fn free_name(port: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let name = device_name(port);
    crate::file::first_free(&name, |twin| format!("{name} #{twin}"), is_taken)
}

/// What a device's input and output have in common: the name without its words for direction.
pub fn pairing(port: &str) -> String {
    const DIRECTIONS: [&str; 8] =
        ["in", "out", "input", "output", "capture", "playback", "midiin", "midiout"];
    let name = device_name(port).to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric()).map(|word| {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if DIRECTIONS.contains(&stem) { &word[stem.len()..] } else { word }
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_keeps_its_name_under_another_port_number() {
        for (first, second, name) in [
            ("APC MINI:APC MINI MIDI 1 24:0", "APC MINI:APC MINI MIDI 1 28:0", "APC MINI MIDI 1"),
            ("a2j:Pad [24] (capture): Pad 1", "a2j:Pad [32] (capture): Pad 1", "a2j:Pad (capture): Pad 1"),
            ("Launchpad X", "2- Launchpad X", "Launchpad X"),
            ("MIDIIN2 (Launchpad X)", "MIDIIN2 (3- Launchpad X)", "MIDIIN2 (Launchpad X)"),
        ] {
            assert_eq!([device_name(first), device_name(second)], [name, name]);
        }
    }

    #[test]
    fn a_twin_is_numbered() {
        assert_eq!(free_name("Pad:Pad 1 28:0", |name| name == "Pad 1"), "Pad 1 #2");
    }

    #[test]
    fn an_input_is_paired_with_its_own_output() {
        assert_eq!(pairing("system:midi_capture_2"), pairing("system:midi_playback_2"));
        assert_eq!(pairing("MIDIIN2 (Launchpad X)"), pairing("MIDIOUT2 (Launchpad X)"));
        assert_ne!(pairing("system:midi_capture_2"), pairing("system:midi_playback_1"));
        assert!(is_own("virga-02:in") && is_own("virga:feedback 129:0") && !is_own("virga pad:out"));
    }
}
