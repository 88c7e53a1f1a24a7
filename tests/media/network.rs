use std::{
    fs,
    net::{TcpListener, UdpSocket},
};

use tempfile::tempdir;
use virga::media::{Medium, Playhead};

use crate::{
    common::{Running, wait_until},
    rig::*,
};

fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn a_stream_plays_and_comes_back_after_its_sender_does() {
    let folder = tempdir().unwrap();
    let clip =
        encode(folder.path().join("a.ts"), "25", "-c:v libx264 -pix_fmt yuv420p -g 5 -bf 0", &numbered(2000));
    let address = format!("tcp://{}", listener().1);
    let (mut media, stream) = (live(), Medium::Stream(address.clone()));
    media.allow_only(std::slice::from_ref(&stream));
    for from in [40, 0] {
        let mut send =
            ffmpeg(&format!("-v quiet -nostdin -re -ss {from} -i {} -c copy -f mpegts", clip.display()));
        let sender = Running(send.arg(format!("{address}?listen=1")).spawn().unwrap());
        let mut first = None;
        wait_until("it has moved on", || {
            let sent = |number: &u64| (from * 25..from * 25 + 990).contains(number);
            number_at(&mut media, &stream, Playhead::at(0.0))
                .filter(sent)
                .is_some_and(|now| now > *first.get_or_insert(now))
        });
        media.take_notices();
        drop(sender);
        wait_until("its end is reported", || {
            assert!(step(&mut media, &stream, Playhead::at(0.0)).is_some(), "the last frame stays");
            media.take_notices().iter().any(|notice| notice.text.contains(&address))
        });
    }
    media.allow_only(&[]);
    assert!(step(&mut media, &stream, Playhead::at(0.0)).is_none(), "it is no longer allowed");
    assert_eq!(Vec::from_iter(media.awaiting_permission()), [&stream]);
}

#[test]
fn each_kind_of_address_plays() {
    let folder = tempdir().unwrap();
    let clip = encode(
        folder.path().join("a.mp4"),
        "25",
        "-c:v libx264 -pix_fmt yuv420p -g 5 -bf 0",
        &numbered(1500)[1..],
    );
    for (scheme, path, options, query) in [
        ("udp", "?localaddr=127.0.0.1", "-f mpegts", ""),
        ("srt", "", "-f mpegts", "?mode=listener"),
        ("rtmp", "/live/a", "-f flv -listen 1", ""),
        ("http", "/a.ts", "-f mpegts -listen 1", ""),
    ] {
        let address = format!("{scheme}://{}{path}", listener().1);
        let mut send = ffmpeg(&format!(
            "-v quiet -nostdin -re -i {} -c copy {options} {address}{query}",
            clip.display()
        ));
        let _sender = Running(send.spawn().unwrap());
        let (mut media, stream) = (live(), Medium::Stream(address));
        media.allow_only(std::slice::from_ref(&stream));
        wait_until(scheme, || {
            number_at(&mut media, &stream, Playhead::at(0.0)).is_some_and(|number| number > 0)
        });
    }
}

#[test]
fn a_stream_is_opened_only_once_allowed_and_closed_when_unused() {
    let (server, address) = listener();
    let (mut media, stream) =
        (offline(), Medium::Stream(format!("http://vj:secret@{address}/live?key=secret")));
    let error = refusal(&mut media, &stream);
    assert!(error.contains(&address) && error.contains("allow") && !error.contains("secret"), "{error}");
    assert_eq!(media.awaiting_permission().collect::<Vec<_>>(), [&stream]);
    assert!(server.accept().is_err() && children_naming(&address) == 0);

    let mut media = live();
    refusal(&mut media, &stream);
    media.allow_only(std::slice::from_ref(&stream));
    let mut connection = None;
    wait_until("it connects", || {
        assert!(step(&mut media, &stream, Playhead::at(0.0)).is_none());
        connection = server.accept().ok();
        connection.is_some()
    });
    assert_eq!(media.awaiting_permission().count(), 0);
    media.sweep();
    wait_until("ffmpeg has gone", || children_naming(&address) == 0);
}

#[test]
fn a_silent_stream_gives_up_and_says_so() {
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let (mut media, stream) = (offline(), Medium::Stream(format!("udp://{address}?localaddr=127.0.0.1")));
    media.allow_only(std::slice::from_ref(&stream));
    assert!(refusal(&mut media, &stream).contains(&address.to_string()));
}

#[test]
fn a_camera_is_opened_only_once_allowed() {
    let folder = tempdir().unwrap();
    let (mut media, camera) = (offline(), Medium::Camera(folder.path().join("video9").display().to_string()));
    assert!(refusal(&mut media, &camera).contains("allow"));
    media.allow_only(std::slice::from_ref(&camera));
    assert!(refusal(&mut media, &camera).contains("No such file"));
}

#[test]
fn a_stream_cannot_name_a_file() {
    let folder = tempdir().unwrap();
    let path = encode(folder.path().join("a.ts"), "25", H264, &numbered(5));
    for scheme in ["", "file://", "concat:"] {
        let (mut media, stream) = (offline(), Medium::Stream(format!("{scheme}{}", path.display())));
        media.allow_only(std::slice::from_ref(&stream));
        assert!(refusal(&mut media, &stream).contains("rtsp://"));
    }
}

#[test]
fn a_file_opens_nothing_but_itself() {
    let (folder, (server, address)) = (tempdir().unwrap(), listener());
    encode(folder.path().join("other.ts"), "25", H264, &numbered(5));
    let playlist =
        |entry: &str| format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{entry}\n#EXT-X-ENDLIST\n");
    for (name, text) in [
        ("remote.m3u8", playlist(&format!("http://{address}/a.ts"))),
        ("local.m3u8", playlist("other.ts")),
        ("script.mp4", "ffconcat version 1.0\nfile other.ts\nduration 0.2\n".into()),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        assert!(
            refusal(&mut offline(), &Medium::File(folder.path().join(name)))
                .contains("not an image or a video")
        );
    }
    assert!(
        refusal(&mut offline(), &Medium::File(format!("http://{address}/a.mp4").into())).contains("missing")
    );
    assert!(server.accept().is_err());
}

#[test]
fn a_file_named_like_an_option_or_an_address_is_a_file() {
    let folder = tempdir().unwrap();
    let clip = encode(folder.path().join("a.mp4"), "25", H264, &numbered(6)[5..]);
    // The names must be bare to be mistaken. No other test here depends on the current folder.
    std::env::set_current_dir(folder.path()).unwrap();
    for name in ["-i", "pipe:0", "concat:a|b", "%03d 'é' [1].mp4"] {
        fs::copy(&clip, name).unwrap();
        assert_eq!(number(&first_picture(name.as_ref())), 5, "{name}");
    }
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
}
