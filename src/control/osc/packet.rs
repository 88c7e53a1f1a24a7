//! Takes a packet apart. rosc reads each message, but would follow any depth of nesting and pass
//! over a broken part of a bundle, so bundles are opened here.

use rosc::{OscMessage, OscPacket, decoder::decode_udp};

use crate::control::MAX_ARGUMENTS;

const MAX_PACKET_BYTES: usize = 32 << 10;
const MAX_ADDRESS_BYTES: usize = 256;
const MAX_BUNDLE_DEPTH: usize = 8;

/// The messages in order, or `None` if any part is malformed or past a limit. Time tags are ignored.
pub fn decode(packet: &[u8]) -> Option<Vec<OscMessage>> {
    let mut messages = Vec::new();
    (packet.len() <= MAX_PACKET_BYTES).then(|| open(packet, 0, &mut messages))??;
    Some(messages)
}

fn open(packet: &[u8], depth: usize, messages: &mut Vec<OscMessage>) -> Option<()> {
    let Some(bundle) = packet.strip_prefix(b"#bundle\0") else {
        messages.push(message(packet)?);
        return Some(());
    };
    let (_time_tag, mut elements) = bundle.split_first_chunk::<8>().filter(|_| depth < MAX_BUNDLE_DEPTH)?;
    while !elements.is_empty() {
        let (size, rest) = elements.split_first_chunk()?;
        let (element, rest) = rest.split_at_checked(u32::from_be_bytes(*size) as usize)?;
        open(element, depth + 1, messages)?;
        elements = rest;
    }
    Some(())
}

fn message(packet: &[u8]) -> Option<OscMessage> {
    let address =
        padded(packet).filter(|address| address.starts_with(b"/") && address.len() <= MAX_ADDRESS_BYTES)?;
    let rest = packet.get((address.len() + 1).next_multiple_of(4)..)?;
    if rest.is_empty() {
        // Old senders leave out the type tags, which can be read only where there is no argument.
        return Some(OscMessage { addr: str::from_utf8(address).ok()?.into(), args: Vec::new() });
    }
    // Brackets count as tags, so this also bounds the nesting of arrays.
    let tags = padded(rest)?.strip_prefix(b",").filter(|tags| tags.len() <= MAX_ARGUMENTS)?;
    let count = |bracket: u8| tags.iter().filter(|tag| **tag == bracket).count();
    match decode_udp(packet).ok().filter(|_| count(b'[') == count(b']'))? {
        (_, OscPacket::Message(message)) => Some(message),
        (_, OscPacket::Bundle(_)) => None,
    }
}

/// The string that `bytes` begin with.
fn padded(bytes: &[u8]) -> Option<&[u8]> {
    bytes.iter().position(|byte| *byte == 0).map(|end| &bytes[..end])
}
