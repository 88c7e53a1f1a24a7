//! Turns the canvas into an encoder's planes on the GPU, and starts them on their way back.

use anyhow::{Result, anyhow, ensure};
use wgpu::TextureFormat as Format;

use super::{Codec, codec::Pixels, pass::Pass};
use crate::{
    gpu::{
        Gpu, Picture,
        readback::{Download, Ring},
    },
    param::Size,
};

/// An entry point of `convert.wgsl`, its format, and by how much it divides width and height.
type Plane = (&'static str, Format, [u32; 2]);

fn planes(codec: Codec, padded: Size) -> impl Iterator<Item = (&'static str, Format, Size)> {
    const FULL: [u32; 2] = [1, 1];
    const TEN: Format = Format::R16Uint;
    let planes: &[Plane] = match codec.pixels() {
        Pixels::Nv12 => &[("y420", Format::R8Unorm, FULL), ("cbcr420", Format::Rg8Unorm, [2, 2])],
        Pixels::Yuv422p10 => &[("y422", TEN, FULL), ("cb422", TEN, [2, 1]), ("cr422", TEN, [2, 1])],
        Pixels::Yuva444p10 => {
            &[("y444", TEN, FULL), ("cb444", TEN, FULL), ("cr444", TEN, FULL), ("alpha444", TEN, FULL)]
        }
        Pixels::RgbOverBlack => &[("opaque", Format::Rgba8Unorm, FULL)],
        Pixels::Rgba => &[("straight", Format::Rgba8Unorm, FULL)],
        Pixels::Bgra => &[("straight", Format::Bgra8Unorm, FULL)],
    };
    planes
        .iter()
        .map(move |&(entry, format, [x, y])| (entry, format, Size::new(padded.width / x, padded.height / y)))
}

/// The bytes in one frame on its way to the encoder.
pub fn frame_bytes(codec: Codec, canvas: Size) -> usize {
    let bytes = |(_, format, size): (_, Format, Size)| {
        size.pixels() as usize * format.block_size(None).unwrap_or(4) as usize
    };
    planes(codec, codec.padded(canvas)).map(bytes).sum()
}

fn check_size(gpu: &Gpu, size: Size) -> Result<()> {
    let limit = gpu.largest_side();
    let fits = |side| (1..=limit).contains(&side);
    ensure!(
        fits(size.width) && fits(size.height),
        "{size} is past this GPU's limit of {limit} pixels a side"
    );
    Ok(())
}

pub struct Converter {
    gpu: Gpu,
    size: Size,
    /// For a canvas that is no longer the recording's size.
    fit: Option<Pass>,
    passes: Vec<Pass>,
    planes: Vec<Picture>,
    ring: Ring,
}

impl Converter {
    /// At most `slots` frames can be under way at once.
    pub fn new(gpu: &Gpu, codec: Codec, size: Size, slots: usize) -> Result<Self> {
        check_size(gpu, size)?;
        let (bytes, limit) = (frame_bytes(codec, size) as u64, gpu.device().limits().max_buffer_size);
        ensure!(bytes <= limit, "a {codec} frame of {size} is past this GPU's limit of {} MiB", limit >> 20);
        let wgsl =
            format!("const BLOCK_HEIGHT = {};\n{}", codec.block().height, include_str!("convert.wgsl"));
        let pass = |(entry, format, size)| Pass::new(gpu, &wgsl, entry, size, format);
        let passes = planes(codec, codec.padded(size)).map(pass).collect::<Result<Vec<_>>>()?;
        let planes = Vec::from_iter(passes.iter().map(|pass| pass.output.clone()));
        let ring = gpu.catch(|| Ring::new(gpu, &planes, slots));
        let ring = ring.map_err(|error| anyhow!("the GPU has no room for frames of {size}: {error}"))?;
        Ok(Self { gpu: gpu.clone(), size, fit: None, passes, planes, ring })
    }

    /// Makes ready for a canvas of another size, which otherwise costs a pipeline when it comes.
    pub fn prepare_to_fit(&mut self) -> Result<&mut Pass> {
        let fit = match self.fit.take() {
            Some(fit) => fit,
            None => Pass::composing(&self.gpu, "fit", self.size)?,
        };
        Ok(self.fit.insert(fit))
    }

    /// Never waits. Gives nothing while every slot is in use.
    pub fn convert(&mut self, canvas: &Picture) -> Result<Option<Download>> {
        if self.ring.is_exhausted() {
            return Ok(None);
        }
        let mut commands = self.gpu.device().create_command_encoder(&Default::default());
        let (mut canvas, size) = (canvas.clone(), self.size);
        if canvas.size() != size {
            let fit = self.prepare_to_fit()?;
            fit.give([size.width as f32, size.height as f32, 0.0, 0.0]);
            fit.draw(&mut commands, &canvas, None);
            canvas = fit.output.clone();
        }
        for pass in &mut self.passes {
            pass.draw(&mut commands, &canvas, None);
        }
        Ok(self.ring.download(commands, &self.planes))
    }
}
