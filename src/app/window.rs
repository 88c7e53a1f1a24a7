//! What both windows share: one device, and a surface that shows exactly the bytes it is given.

use std::{panic, sync::Arc};

use anyhow::{Context, Result};
use nannou::{
    App,
    frame::RawFrame,
    window::{Builder, SurfaceConfigurationBuilder, Window},
    winit::{event_loop::EventLoop, window::WindowBuilder},
};

use crate::{
    gpu::{self, Gpu, Lender, pending::pause_mapping},
    param::Size,
};

/// Not nannou's sRGB default, which would apply gamma to display values a second time.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

pub const NO_DISPLAY: &str = "cannot open a window, because there is no display. Start virga from a desktop, \
    or set DISPLAY. On Debian and Ubuntu it also needs `sudo apt install libxcursor1 libxi6 libxrandr2 \
    libx11-xcb1`. `virga --headless` and `virga render` work without a display";

/// Whether windows could be opened. A process can ask once, on its main thread, and then open none.
pub fn check_display() -> Result<()> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(|| drop(EventLoop::new()));
    panic::set_hook(usual_hook);
    opened.ok().context(NO_DISPLAY)
}

/// nannou's device for the fastest adapter. Windows from [`builder`] get the same one.
pub fn borrow_gpu(app: &App) -> Result<Gpu> {
    let adapter = adapter(app)?;
    let pair = pollster::block_on(adapter.get_or_request_device_async(gpu::device_descriptor(&adapter)));
    Ok(Gpu::borrowed(pair, adapter.get_info()))
}

fn adapter(app: &App) -> Result<Arc<nannou::wgpu::ActiveAdapter>> {
    let options = wgpu::RequestAdapterOptions { power_preference: gpu::POWER, ..Default::default() };
    pollster::block_on(app.wgpu_adapters().get_or_request_async(options, app.instance())).context(gpu::NoGpu)
}

impl Lender for nannou::wgpu::DeviceQueuePair {
    fn device(&self) -> &wgpu::Device {
        self.device()
    }

    fn queue(&self) -> &wgpu::Queue {
        self.queue()
    }
}

pub fn builder<'a>(
    app: &'a App,
    window: WindowBuilder,
    title: &str,
    mode: wgpu::PresentMode,
) -> Result<Builder<'a>> {
    Ok(app
        .new_window()
        .window(window)
        .title(title)
        .power_preference(gpu::POWER)
        .device_descriptor(gpu::device_descriptor(&*adapter(app)?))
        .surface_conf_builder(SurfaceConfigurationBuilder::new().format(FORMAT).present_mode(mode)))
}

pub fn surface_size(window: &Window) -> Size {
    let surface = window.surface_configuration();
    Size::new(surface.width, surface.height)
}

/// A pass that starts from black.
pub fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, frame: &'a RawFrame) -> wgpu::RenderPass<'a> {
    crate::gpu::draw::begin_pass(encoder, frame.swap_chain_texture(), wgpu::LoadOp::Clear(wgpu::Color::BLACK))
}

/// Asks for redraws, and mends a surface that has stopped giving them.
///
/// nannou skips the frames of an outdated surface until a resize comes, and none need come.
#[derive(Default)]
pub struct Redraws {
    frames: u64,
    missed: u32,
}

impl Redraws {
    const PATIENCE: u32 = 10;

    pub fn request(&mut self, window: &Window) {
        let frames = window.elapsed_frames();
        self.missed = if std::mem::replace(&mut self.frames, frames) == frames { self.missed + 1 } else { 0 };
        if self.missed > Self::PATIENCE {
            let _pause = pause_mapping();
            window.surface().configure(window.device(), window.surface_configuration());
            self.missed = 0;
        }
        window.winit_window().request_redraw();
    }
}
