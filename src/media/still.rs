//! Image files, still or animated, with their bytes as they were saved.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Result, ensure};
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
    imageops::flip_vertical_in_place,
};

use crate::{
    file::MIB,
    gpu::{Gpu, Picture},
    param::Size,
};

/// The most memory that an image may take once decoded, all its frames together.
const MAX_BYTES: u64 = 1024 * MIB;
const MAX_FRAMES: usize = 100_000;
/// The device is locked during an upload, so a large image goes up in strips of this size.
const STRIP_BYTES: usize = 2 * MIB as usize;

pub struct Images {
    /// At least one, each with its bottom row first.
    pub frames: Vec<RgbaImage>,
    /// The millisecond at which each frame ends.
    pub ends: Vec<u64>,
}

pub fn read(path: &Path, format: ImageFormat, max_side: u32) -> Result<Images> {
    let open = || File::open(path).map(BufReader::new);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    let mut reader = ImageReader::with_format(open()?, format);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    super::check_size(Size::new(width, height), max_side)?;
    let too_large = || format!("decoded, it would take more than the limit of {} MiB", MAX_BYTES / MIB);
    ensure!(decoder.total_bytes() <= MAX_BYTES, too_large());
    let orientation = decoder.orientation()?;
    let upright = |mut image: DynamicImage| {
        image.apply_orientation(orientation);
        let mut image = image.into_rgba8();
        flip_vertical_in_place(&mut image);
        image
    };

    let animation = match format {
        ImageFormat::Gif => Some(GifDecoder::new(open()?)?.into_frames()),
        ImageFormat::WebP => Some(WebPDecoder::new(open()?)?)
            .filter(|webp| webp.has_animation())
            .map(|webp| webp.into_frames()),
        ImageFormat::Png => match PngDecoder::with_limits(open()?, limits)? {
            png if png.is_apng()? => Some(png.apng()?.into_frames()),
            _ => None,
        },
        _ => None,
    };
    let Some(animation) = animation else {
        return Ok(Images { frames: vec![upright(DynamicImage::from_decoder(decoder)?)], ends: vec![1] });
    };
    let mut images = Images { frames: Vec::new(), ends: Vec::new() };
    let mut end = 0.0;
    for frame in animation {
        let frame = frame?;
        let count = images.frames.len() + 1;
        ensure!((count * frame.buffer().len()) as u64 <= MAX_BYTES, "{}: save it as a video", too_large());
        ensure!(count <= MAX_FRAMES, "it has more than the limit of {MAX_FRAMES} frames: save it as a video");
        let milliseconds = std::time::Duration::from(frame.delay()).as_secs_f64() * 1000.0;
        // Browsers play frames of 10 ms and less at 100 ms, and files are made to look right there.
        end += if milliseconds < 10.5 { 100.0 } else { milliseconds };
        images.ends.push(f64::floor(end + 1e-3) as u64);
        images.frames.push(upright(frame.into_buffer().into()));
    }
    ensure!(!images.frames.is_empty(), "it holds no picture");
    Ok(images)
}

/// Makes a picture of an image that has its bottom row first.
pub fn upload(gpu: &Gpu, image: &RgbaImage) -> Picture {
    let picture = Picture::new(gpu, Size::new(image.width(), image.height()), Picture::FORMAT);
    let row = image.width() as usize * 4;
    let rows = STRIP_BYTES / row;
    for (index, strip) in image.chunks(rows * row).enumerate() {
        let origin = wgpu::Origin3d { x: 0, y: (index * rows) as u32, z: 0 };
        gpu.queue().write_texture(
            wgpu::ImageCopyTexture { origin, ..picture.texture.as_image_copy() },
            strip,
            wgpu::ImageDataLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None },
            wgpu::Extent3d { height: (strip.len() / row) as u32, ..picture.texture.size() },
        );
    }
    picture
}
