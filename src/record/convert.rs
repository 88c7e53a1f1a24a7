//! Turns the canvas into an encoder's planes on the GPU, and starts them on their way back.

use anyhow::{Error, Result, anyhow, ensure};
use wgpu::{BindingResource::TextureView, TextureFormat as Format};

use super::{Codec, bindings::Bindings, codec::Pixels, compose::Composer};
use crate::{
    gpu::{
        Gpu, Picture, pipeline,
        readback::{Download, Ring, Rows},
    },
    param::Size,
};

const WORKGROUP_WIDTH: u32 = 64;

/// What `convert.wgsl` does for one kind of pixels.
struct Recipe {
    entry: &'static str,
    /// The pixels that one invocation takes.
    block: Size,
    first_binding: u32,
    format: Format,
    /// For each plane, the texels that one invocation writes.
    planes: &'static [Size],
}

impl Recipe {
    fn of(pixels: Pixels) -> Self {
        const ONE: Size = Size::new(1, 1);
        const TALL: Size = Size::new(1, 2);
        const WIDE: Size = Size::new(2, 1);
        let bytes = |entry, block, planes| Self {
            entry,
            block,
            first_binding: 1,
            format: Format::Rgba8Unorm,
            planes,
        };
        let words = |entry, block, planes| Self {
            entry,
            block,
            first_binding: 3,
            format: Format::Rgba16Uint,
            planes,
        };
        match pixels {
            Pixels::Nv12 => bytes("nv12", Size::new(4, 2), &[TALL, ONE]),
            Pixels::Yuv422p10 => words("yuv422", Size::new(8, 1), &[WIDE, ONE, ONE]),
            Pixels::Yuva444p10 => words("yuva444", Size::new(4, 1), &[ONE; 4]),
            Pixels::RgbOverBlack => bytes("opaque", ONE, &[ONE]),
            Pixels::Rgba => bytes("straight", ONE, &[ONE]),
        }
    }

    /// The bytes of each plane that the encoder takes. A row's last block may reach past them.
    fn rows(&self, padded: Size) -> Vec<Rows> {
        let texel_bytes = self.format.block_size(None).unwrap_or(4);
        let rows = |texels: &Size| Rows {
            bytes: padded.width as usize * (texels.width * texel_bytes) as usize / self.block.width as usize,
            count: (padded.height / self.block.height * texels.height) as usize,
        };
        self.planes.iter().map(rows).collect()
    }
}

/// The bytes in one frame on its way to the encoder.
pub fn frame_bytes(codec: Codec, canvas: Size) -> usize {
    Recipe::of(codec.pixels()).rows(codec.padded(canvas)).iter().map(|rows| rows.bytes * rows.count).sum()
}

pub struct Converter {
    gpu: Gpu,
    size: Size,
    /// For a canvas that is no longer the recording's size.
    fit: Option<Composer>,
    /// None where the encoder takes the canvas as it is.
    packer: Option<Packer>,
    ring: Ring,
}

impl Converter {
    /// At most `slots` frames can be under way at once.
    pub fn new(gpu: &Gpu, codec: Codec, size: Size, slots: usize) -> Result<Self> {
        let limit = gpu.largest_side();
        let fits = [size.width, size.height].iter().all(|side| (1..=limit).contains(side));
        ensure!(fits, "{size} is past this GPU's limit of {limit} pixels a side");
        let (bytes, limit) = (frame_bytes(codec, size) as u64, gpu.device().limits().max_buffer_size);
        ensure!(bytes <= limit, "a {codec} frame of {size} is past this GPU's limit of {} MiB", limit >> 20);
        let (recipe, padded) = (Recipe::of(codec.pixels()), codec.padded(size));
        let needs_packing = codec.pixels() != Pixels::Rgba || padded != size;
        let made = gpu.catch(|| {
            let packer = needs_packing.then(|| Packer::new(gpu, &recipe, padded, codec.block().height));
            (packer, Ring::new(gpu, &recipe.rows(padded), slots))
        });
        let (packer, ring) =
            made.map_err(|error| anyhow!("the GPU has no room for frames of {size}: {error}"))?;
        Ok(Self { gpu: gpu.clone(), size, fit: None, packer: packer.transpose()?, ring })
    }

    /// Makes ready for a canvas of another size, which otherwise costs a pipeline when it comes.
    pub fn prepare_to_fit(&mut self) -> Result<&mut Composer> {
        let fit = self.fit.take().map_or_else(|| Composer::new(&self.gpu, "fit", self.size), Ok)?;
        Ok(self.fit.insert(fit))
    }

    /// Never waits. Gives nothing while every slot is in use.
    pub fn convert(&mut self, canvas: &Picture) -> Result<Option<Download>> {
        if self.ring.is_exhausted() {
            return Ok(None);
        }
        let (mut canvas, size) = (canvas.clone(), self.size);
        if canvas.size() != size {
            canvas = self.prepare_to_fit()?.draw(&canvas, [size.width as f32, size.height as f32], None);
        }
        let mut commands = self.gpu.device().create_command_encoder(&Default::default());
        let Some(packer) = &mut self.packer else {
            return Ok(self.ring.download(commands, [&*canvas.texture]));
        };
        packer.pack(&mut commands, &canvas);
        Ok(self.ring.download(commands, packer.planes.iter().map(|(texture, _)| texture)))
    }
}

/// A recipe at one size. A compute pass reads each pixel once, where a draw for each plane would not;
/// on lavapipe that is three times as fast.
struct Packer {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
    first_binding: u32,
    blocks: Size,
    planes: Vec<(wgpu::Texture, wgpu::TextureView)>,
}

impl Packer {
    fn new(gpu: &Gpu, recipe: &Recipe, padded: Size, block_height: u32) -> Result<Self> {
        let wgsl = format!("const BLOCK_HEIGHT = {block_height};\n{}", include_str!("convert.wgsl"));
        let pipeline = pipeline::shader(gpu, &wgsl)
            .and_then(|shader| pipeline::compute(gpu, (&shader, recipe.entry), None));
        let pipeline = pipeline.map_err(Error::msg)?;
        let blocks =
            Size::new(padded.width.div_ceil(recipe.block.width), padded.height / recipe.block.height);
        let plane = |texels: &Size| {
            let (width, height) = (blocks.width * texels.width, blocks.height * texels.height);
            let descriptor = wgpu::TextureDescriptor {
                label: Some(recipe.entry),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: recipe.format,
                usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            };
            let texture = gpu.create(|device| device.create_texture(&descriptor));
            let view = texture.create_view(&Default::default());
            (texture, view)
        };
        let (bindings, planes) =
            (Bindings::new(gpu, pipeline.get_bind_group_layout(0)), recipe.planes.iter().map(plane));
        Ok(Self { pipeline, bindings, first_binding: recipe.first_binding, blocks, planes: planes.collect() })
    }

    fn pack(&mut self, commands: &mut wgpu::CommandEncoder, canvas: &Picture) {
        let planes = (self.first_binding..).zip(self.planes.iter().map(|(_, view)| TextureView(view)));
        let group = self.bindings.group([canvas.id(), 0], planes.chain([(0, TextureView(&canvas.view))]));
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(self.blocks.width.div_ceil(WORKGROUP_WIDTH), self.blocks.height, 1);
    }
}
