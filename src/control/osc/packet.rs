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

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index};
    use rosc::{OscArray, OscBundle, OscType, encoder::encode};

    use super::{super::values, *};

    fn packets() -> impl Strategy<Value = OscPacket> {
        let plain = prop_oneof![
            any::<i32>().prop_map(OscType::Int),
            (-1e9..1e9).prop_map(OscType::Double),
            "[a-zé]{0,5}".prop_map(OscType::String),
            any::<bool>().prop_map(OscType::Bool),
        ];
        let argument = plain.prop_recursive(2, 6, 3, |inner| {
            prop::collection::vec(inner, 0..3).prop_map(|content| OscType::Array(OscArray { content }))
        });
        let message = ("/[a-z/*]{0,9}", prop::collection::vec(argument, 0..4));
        message.prop_map(|(addr, args)| OscPacket::Message(OscMessage { addr, args })).prop_recursive(
            4,
            12,
            3,
            |inner| {
                let bundle = |content| OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content });
                prop::collection::vec(inner, 0..3).prop_map(bundle)
            },
        )
    }

    fn flat(packet: OscPacket) -> Vec<OscMessage> {
        match packet {
            OscPacket::Message(message) => vec![message],
            OscPacket::Bundle(bundle) => bundle.content.into_iter().flat_map(flat).collect(),
        }
    }

    proptest! {
        #![proptest_config(crate::control::seeded(3000))]

        #[test]
        fn a_sound_packet_gives_its_messages_in_order(packet in packets()) {
            prop_assert_eq!(decode(&encode(&packet).unwrap()), Some(flat(packet)));
        }

        #[test]
        fn a_damaged_packet_gives_nothing_or_addresses_and_finite_numbers(
            packet in packets(),
            damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"\0\x7f\xff[]fb"[..])]), 1..4),
            cut in 0..6usize,
        ) {
            let mut bytes = encode(&packet).unwrap();
            damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
            for message in decode(&bytes[..bytes.len() - cut]).into_iter().flatten() {
                prop_assert!(values::describe(&message.addr, &message.args).starts_with('/'));
                prop_assert!(values::numbers(&message.args).into_iter().flatten().all(f64::is_finite));
            }
        }
    }
}
