//! The flash limiter: shows the frame before again wherever a frame would be one flash too many.
//!
//! The GPU judges each frame (`judge.wgsl`) and writes the arguments of a draw that does nothing
//! unless the frame is held, so nothing waits for the verdict.

mod news;

use wgpu::BufferUsages as Use;

use self::news::News;
use crate::{
    gpu::{Gpu, Picture, draw::begin_pass, pipeline},
    param::Size,
};

/// These follow `judge.wgsl`.
const GRID: Size = Size::new(48, 27);
const WORKGROUP: u32 = 16;
const TRACK_BYTES: u64 = 80;
const HELD_OFFSET: u64 = 20;
const TICKS_PER_SECOND: f64 = 10_000.0;

/// Any longer pause is as good as this many seconds. The clock starts here, so that 0 is long ago.
const LONG_AGO: f64 = 10.0;
/// [`Limiter::acted`] stays true for this many seconds.
const LATELY: f64 = 1.0;

const REPEAT: &str = "@group(0) @binding(1) var before: texture_2d<f32>;
@fragment fn repeat(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return textureLoad(before, vec2i(place.xy), 0);
}";

pub struct Limiter {
    gpu: Gpu,
    follow: wgpu::ComputePipeline,
    weigh: wgpu::ComputePipeline,
    repeat: wgpu::RenderPipeline,
    frame: wgpu::Buffer,
    tracks: wgpu::Buffer,
    excesses: wgpu::Buffer,
    verdict: wgpu::Buffer,
    weigh_bindings: wgpu::BindGroup,
    /// This frame's and the last one's, by turns.
    outputs: Option<[Output; 2]>,
    /// The first frame is 2, so that a verdict of all zeros does not say that the one before was held.
    number: u32,
    time: Option<f64>,
    /// Seconds that only ever rise, whatever the frames' times do.
    clock: f64,
    news: News,
}

struct Output {
    picture: Picture,
    to_follow: wgpu::BindGroup,
    to_repeat: wgpu::BindGroup,
}

impl Limiter {
    pub fn new(gpu: &Gpu) -> Result<Self, String> {
        let judge = pipeline::shader(gpu, include_str!("judge.wgsl"))?;
        let weigh = pipeline::compute(gpu, (&judge, "weigh"), None)?;
        let frame = gpu.buffer(16, Use::UNIFORM | Use::COPY_DST);
        let excesses = gpu.buffer(GRID.pixels() * 16, Use::STORAGE);
        let verdict =
            gpu.buffer(HELD_OFFSET + 4, Use::STORAGE | Use::INDIRECT | Use::COPY_SRC | Use::COPY_DST);
        let buffers = [(0, &frame), (3, &excesses), (4, &verdict)];
        Ok(Self {
            gpu: gpu.clone(),
            weigh_bindings: bind(gpu, &weigh.get_bind_group_layout(0), &buffers, None),
            follow: pipeline::compute(gpu, (&judge, "follow"), None)?,
            repeat: pipeline::full_screen(gpu, REPEAT, "repeat", Picture::FORMAT)?,
            tracks: gpu.buffer(GRID.pixels() * 4 * TRACK_BYTES, Use::STORAGE),
            news: News::new(gpu, gpu.buffer(4, Use::MAP_READ | Use::COPY_DST)),
            weigh,
            frame,
            excesses,
            verdict,
            outputs: None,
            number: 1,
            time: None,
            clock: LONG_AGO,
        })
    }

    /// Where the next frame should be drawn. [`limit`](Self::limit) has to copy one from anywhere else.
    pub fn target(&mut self, size: Size) -> Picture {
        let outputs = self.take_outputs(size);
        self.outputs.insert(outputs)[1].picture.clone()
    }

    fn take_outputs(&mut self, size: Size) -> [Output; 2] {
        let kept = self.outputs.take().filter(|[output, _]| output.picture.size() == size);
        kept.unwrap_or_else(|| [(); 2].map(|()| self.output(size)))
    }

    /// The picture to show at `time` seconds: `canvas` byte for byte, or the last picture again. A
    /// `blackout` is always shown. The result stays valid until the call after next.
    pub fn limit(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Picture,
        time: f64,
        blackout: bool,
    ) -> Picture {
        let [before, mut output] = self.take_outputs(canvas.size());
        // A new picture has no frame in it to show again.
        self.tick(time, blackout || before.picture.revision == 0);

        if canvas.id() != output.picture.id() {
            let target = &output.picture.texture;
            encoder.copy_texture_to_texture(
                canvas.texture.as_image_copy(),
                target.as_image_copy(),
                target.size(),
            );
        }
        encoder.clear_buffer(&self.verdict, 0, wgpu::BufferSize::new(HELD_OFFSET));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, bindings) in [(&self.follow, &output.to_follow), (&self.weigh, &self.weigh_bindings)] {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(GRID.width / WORKGROUP, GRID.height, 1);
        }
        drop(pass);

        let mut pass = begin_pass(encoder, &output.picture.view, wgpu::LoadOp::Load);
        pass.set_pipeline(&self.repeat);
        pass.set_bind_group(0, &before.to_repeat, &[]);
        pass.draw_indirect(&self.verdict, 0);
        drop(pass);
        self.news.ask(encoder, &self.verdict, HELD_OFFSET, self.clock);

        output.picture.revision = self.number.into();
        let picture = output.picture.clone();
        self.outputs = Some([output, before]);
        picture
    }

    /// Call it once the encoder that [`limit`](Self::limit) wrote to has been submitted.
    pub fn submitted(&mut self) {
        self.news.submitted();
    }

    /// Whether a frame was held in the last second. The news comes a frame or two late.
    pub fn acted(&self) -> bool {
        self.news.heard_at().is_some_and(|then| self.clock - then < LATELY)
    }

    fn tick(&mut self, time: f64, forced: bool) {
        let ticks = |seconds: f64| (seconds * TICKS_PER_SECOND).round() as u64 as u32;
        let before = ticks(self.clock);
        let step = self.time.replace(time).map_or(0.0, |last| time - last);
        self.clock += if step > 0.0 { step.min(LONG_AGO) } else { 1.0 / TICKS_PER_SECOND };
        self.number += 1;
        let now = ticks(self.clock);
        let frame = [now, now.wrapping_sub(before).max(1), self.number, forced.into()];
        self.gpu.queue().write_buffer(&self.frame, 0, bytemuck::cast_slice(&frame));
    }

    fn output(&self, size: Size) -> Output {
        let picture = Picture::new(&self.gpu, size, Picture::FORMAT);
        let buffers = [(0, &self.frame), (2, &self.tracks), (3, &self.excesses), (4, &self.verdict)];
        Output {
            to_follow: bind(&self.gpu, &self.follow.get_bind_group_layout(0), &buffers, Some(&picture)),
            to_repeat: bind(&self.gpu, &self.repeat.get_bind_group_layout(0), &[], Some(&picture)),
            picture,
        }
    }
}

/// A picture goes to binding 1.
fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: &[(u32, &wgpu::Buffer)],
    picture: Option<&Picture>,
) -> wgpu::BindGroup {
    let buffers = buffers.iter().map(|(binding, buffer)| (*binding, buffer.as_entire_binding()));
    gpu.bind(
        layout,
        buffers.chain(picture.map(|picture| (1, wgpu::BindingResource::TextureView(&picture.view)))),
    )
}
