//! The device, and the textures and buffers on it.
//!
//! Every texture holds its **bottom row first**, as OpenGL does, so that ISF shaders run unchanged.
//! Whatever uploads, shows or reads a picture back turns it over.

mod aside;
pub mod draw;
mod health;
pub mod pending;
pub mod pipeline;
pub mod readback;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use self::health::Health;
use crate::param::Size;

/// Lends a device and its queue: nannou's pair when live, virga's own when headless.
pub trait Lender: Send + Sync {
    fn device(&self) -> &wgpu::Device;
    fn queue(&self) -> &wgpu::Queue;
}

#[derive(Clone)]
pub struct Gpu {
    lender: Arc<dyn Lender>,
    pub adapter: Arc<wgpu::AdapterInfo>,
    health: Arc<Health>,
}

impl Gpu {
    /// Takes over the device's error handler, so call it once for a device and clone the result.
    pub fn borrowed(lender: Arc<dyn Lender>, adapter: wgpu::AdapterInfo) -> Self {
        let health = Arc::new(Health::default());
        let handler = Arc::clone(&health);
        lender.device().on_uncaptured_error(Box::new(move |error| handler.report(&error.to_string())));
        Self { lender, adapter: Arc::new(adapter), health }
    }

    /// A device of virga's own on the fastest adapter, for work without a window.
    pub fn headless() -> anyhow::Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends: BACKENDS, ..Default::default() });
        let options = wgpu::RequestAdapterOptions { power_preference: POWER, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok_or(NoGpu)?;
        let pair = pollster::block_on(adapter.request_device(&device_descriptor(&adapter), None))?;
        Ok(Self::borrowed(Arc::new(pair), adapter.get_info()))
    }

    pub fn device(&self) -> &wgpu::Device {
        self.lender.device()
    }

    pub fn queue(&self) -> &wgpu::Queue {
        self.lender.queue()
    }

    /// Whether the processor draws, as with lavapipe.
    pub fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// The most pixels along a side of a texture.
    pub fn largest_side(&self) -> u32 {
        self.device().limits().max_texture_dimension_2d
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.create(|device| device.create_buffer(&descriptor))
    }
}

impl Lender for (wgpu::Device, wgpu::Queue) {
    fn device(&self) -> &wgpu::Device {
        &self.0
    }

    fn queue(&self) -> &wgpu::Queue {
        &self.1
    }
}

pub const BACKENDS: wgpu::Backends = wgpu::Backends::PRIMARY;
pub const POWER: wgpu::PowerPreference = wgpu::PowerPreference::HighPerformance;

#[derive(Debug, thiserror::Error)]
#[error(
    "no GPU was found. virga needs Vulkan, Metal or Direct3D 12: install your card's driver, or on \
     Debian and Ubuntu run `sudo apt install libvulkan1 mesa-vulkan-drivers`, which also draws without a card"
)]
pub struct NoGpu;

/// What virga asks of an adapter: its full limits, and the optional features that it has.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let wanted = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    wgpu::DeviceDescriptor {
        label: Some("virga"),
        features: adapter.features() & wanted,
        limits: adapter.limits(),
    }
}

/// A texture of display values with straight alpha. Clones share it.
#[derive(Clone, Debug)]
pub struct Picture {
    pub texture: Arc<wgpu::Texture>,
    pub view: Arc<wgpu::TextureView>,
    /// Rises whenever the content changes, so that what was made from it can be kept until then.
    pub revision: u64,
    /// Known to be opaque everywhere, as most video is.
    pub opaque: bool,
    id: u64,
}

impl Picture {
    /// The format of the canvas and of pictures between stages.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// A transparent picture that can be drawn to, sampled and copied.
    pub fn new(gpu: &Gpu, size: Size, format: wgpu::TextureFormat) -> Self {
        use wgpu::TextureUsages as Use;
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let texture = gpu.create(|device| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: Use::RENDER_ATTACHMENT | Use::TEXTURE_BINDING | Use::COPY_SRC | Use::COPY_DST,
                view_formats: &[],
            })
        });
        let view = Arc::new(texture.create_view(&Default::default()));
        Self {
            texture: Arc::new(texture),
            view,
            revision: 0,
            opaque: false,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The same for clones, and never given to another texture.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn size(&self) -> Size {
        Size::new(self.texture.width(), self.texture.height())
    }

    /// Replaces the content with tightly packed rows, the bottom one first.
    pub fn write(&mut self, gpu: &Gpu, rows: &[u8]) {
        let bytes_per_row = Some((rows.len() / self.texture.height() as usize) as u32);
        let layout = wgpu::ImageDataLayout { offset: 0, bytes_per_row, rows_per_image: None };
        gpu.queue().write_texture(self.texture.as_image_copy(), rows, layout, self.texture.size());
        self.revision += 1;
    }
}
