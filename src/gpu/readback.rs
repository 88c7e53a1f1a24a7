//! Brings pictures back from the GPU: at once with [`read`], or without waiting through a [`Ring`].

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use image::RgbaImage;

use super::{Gpu, Picture, pending::Mapping};

const POLL_INTERVAL: Duration = Duration::from_micros(250);

/// An RGBA8 picture's pixels, top row first. Waits for the GPU.
///
/// # Panics
/// If the device is lost. [`Download::image`] returns that as an error.
pub fn read(gpu: &Gpu, picture: &Picture) -> RgbaImage {
    Download::of(gpu, picture).image().expect("the device works")
}

/// How much of a texture is wanted: all of its rows, and these bytes from the start of each.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub bytes: usize,
    pub count: usize,
}

/// Where the rows of one texture lie in a buffer.
#[derive(Clone, Copy, Debug)]
struct Plane {
    offset: usize,
    /// Bytes in a row, without the padding that the GPU puts after it.
    width: usize,
    rows: usize,
}

impl Plane {
    fn stride(self) -> usize {
        self.width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
    }

    fn end(self) -> usize {
        self.offset + self.stride() * self.rows
    }
}

/// A fixed number of mappable buffers, each with room for one copy of a few textures.
///
/// A buffer returns when its [`Download`] is dropped, so the ring also bounds any queue of them.
pub struct Ring {
    gpu: Gpu,
    planes: Arc<[Plane]>,
    free: Receiver<wgpu::Buffer>,
    home: Sender<wgpu::Buffer>,
}

impl Ring {
    /// `slots` buffers, each for one copy of `textures`.
    pub fn new(gpu: &Gpu, textures: &[Rows], slots: usize) -> Self {
        let mut end = 0;
        let place = |rows: &Rows| {
            let plane = Plane { offset: end, width: rows.bytes, rows: rows.count };
            end = plane.end();
            plane
        };
        let planes = textures.iter().map(place).collect();
        let (home, free) = crossbeam_channel::bounded(slots);
        for _ in 0..slots {
            let buffer = gpu.buffer(end as u64, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
            home.send(buffer).ok();
        }
        Self { gpu: gpu.clone(), planes, free, home }
    }

    pub fn is_exhausted(&self) -> bool {
        self.free.is_empty()
    }

    /// Submits `commands`, then a copy of `textures`. Never waits: with no buffer free, it does nothing.
    pub fn download<'a>(
        &self,
        mut commands: wgpu::CommandEncoder,
        textures: impl IntoIterator<Item = &'a wgpu::Texture>,
    ) -> Option<Download> {
        let buffer = self.free.try_recv().ok()?;
        for (texture, plane) in textures.into_iter().zip(self.planes.iter()) {
            let bytes_per_row = Some(plane.stride() as u32);
            let layout =
                wgpu::ImageDataLayout { offset: plane.offset as u64, bytes_per_row, rows_per_image: None };
            let destination = wgpu::ImageCopyBuffer { buffer: &buffer, layout };
            commands.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        }
        self.gpu.queue().submit([commands.finish()]);
        let (gpu, planes, home) = (self.gpu.clone(), Arc::clone(&self.planes), self.home.clone());
        Some(Download { mapping: Mapping::new(&gpu), gpu, planes, buffer: Some(buffer), home })
    }
}

/// Textures on their way back from the GPU. Reading or dropping them waits, on any thread.
pub struct Download {
    gpu: Gpu,
    planes: Arc<[Plane]>,
    /// Taken only on drop.
    buffer: Option<wgpu::Buffer>,
    mapping: Mapping,
    home: Sender<wgpu::Buffer>,
}

impl Download {
    /// Starts to fetch one picture into a buffer of its own. Never waits.
    pub fn of(gpu: &Gpu, picture: &Picture) -> Self {
        let texture = &*picture.texture;
        let bytes = (texture.width() * texture.format().block_size(None).unwrap_or(4)) as usize;
        let ring = Ring::new(gpu, &[Rows { bytes, count: texture.height() as usize }], 1);
        let commands = gpu.device().create_command_encoder(&Default::default());
        ring.download(commands, [texture]).expect("a new ring has a free buffer")
    }

    /// Waits for the GPU, then lends the rows of each texture in turn, top row first, without copying.
    pub fn with_rows<T>(&self, borrow: impl FnOnce(&[&[u8]]) -> T) -> Result<T> {
        let buffer = self.buffer.as_ref().filter(|_| self.wait());
        let bytes =
            buffer.ok_or_else(|| anyhow!("the GPU did not return a picture"))?.slice(..).get_mapped_range();
        let rows = self.planes.iter().flat_map(|plane| {
            bytes[plane.offset..plane.end()].chunks(plane.stride()).rev().map(|row| &row[..plane.width])
        });
        Ok(borrow(&rows.collect::<Vec<_>>()))
    }

    /// Waits for the GPU, then copies out a single RGBA8 picture.
    pub fn image(&self) -> Result<RgbaImage> {
        let Plane { width, rows, .. } = self.planes[0];
        RgbaImage::from_raw(width as u32 / 4, rows as u32, self.with_rows(|rows| rows.concat())?)
            .ok_or_else(|| anyhow!("the picture is not RGBA8"))
    }

    /// Whether reading would no longer wait, after waiting for at most about `patience`.
    ///
    /// Polls, since wgpu's own wait blocks every other thread's submit and gives up silently after 5 s.
    pub fn arrives_within(&self, patience: Duration) -> bool {
        let start = Instant::now();
        let is_settled = || self.outcome().is_some() || self.gpu.lost().is_some();
        while !is_settled() && start.elapsed() <= patience {
            thread::sleep(POLL_INTERVAL);
        }
        is_settled()
    }

    /// Whether the buffer could be mapped.
    fn wait(&self) -> bool {
        self.arrives_within(Duration::MAX) && self.outcome() == Some(true)
    }

    fn outcome(&self) -> Option<bool> {
        self.buffer.as_ref().map_or(Some(false), |buffer| self.mapping.outcome(buffer))
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        // A buffer whose mapping was cancelled may map early next time, so the copy has to finish first.
        if self.wait()
            && let Some(buffer) = self.buffer.take()
        {
            buffer.unmap();
            self.home.send(buffer).ok();
        }
    }
}
