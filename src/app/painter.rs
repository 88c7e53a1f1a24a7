//! Paints the panels, and the engine's pictures among them byte for byte.
//!
//! egui's own shader takes every texture for sRGB with premultiplied alpha, top row first. A
//! picture is none of those, so its rectangle is handed to the venue pass.

use std::sync::Arc;

use nannou::frame::RawFrame;
use nannou_egui::{
    egui::{self, ClippedPrimitive, TextureId, epaint::Primitive},
    egui_wgpu::{Callback, CallbackResources, CallbackTrait, Renderer, renderer::ScreenDescriptor},
};

use super::{panels::Sheet, window};
use crate::{
    gpu::Gpu,
    param::Size,
    render::venue::{Area, Draw, Pipelines, Viewer},
};

pub struct Painter {
    gpu: Gpu,
    renderer: Renderer,
    pipelines: Arc<Pipelines>,
    viewers: Vec<Viewer>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// Textures that the present sheet is the last to use.
    expiring: Vec<TextureId>,
}

impl Painter {
    pub fn new(gpu: &Gpu, pipelines: &Arc<Pipelines>) -> Self {
        Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu.device(), window::FORMAT, None, 1),
            pipelines: Arc::clone(pipelines),
            viewers: Vec::new(),
            primitives: Vec::new(),
            pixels_per_point: 1.0,
            expiring: Vec::new(),
        }
    }

    /// Takes the next sheet. Every one must come here, painted or not, as each changes textures.
    pub fn accept(&mut self, sheet: Sheet) -> Result<(), String> {
        for id in std::mem::replace(&mut self.expiring, sheet.textures.free) {
            self.renderer.free_texture(&id);
        }
        for (id, change) in &sheet.textures.set {
            self.renderer.update_texture(self.gpu.device(), self.gpu.queue(), *id, change);
        }
        (self.primitives, self.pixels_per_point) = (sheet.primitives, sheet.pixels_per_point);

        let mut shown = 0;
        for ClippedPrimitive { clip_rect, primitive } in &mut self.primitives {
            let Primitive::Mesh(mesh @ egui::Mesh { texture_id: TextureId::User(_), .. }) = primitive else {
                continue;
            };
            let Some((_, picture)) = sheet.pictures.iter().find(|(id, _)| *id == mesh.texture_id) else {
                continue;
            };
            if self.viewers.len() == shown {
                self.viewers.push(Viewer::new(&self.pipelines));
            }
            let bounds = mesh.calc_bounds();
            let draw = self.viewers[shown].monitor(picture, whole_pixels(bounds, self.pixels_per_point))?;
            *clip_rect = clip_rect.intersect(bounds);
            // A viewport that no window is too small for. The clip rectangle does the real work.
            let viewport = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(0.5));
            *primitive = Primitive::Callback(Callback::new_paint_callback(viewport, Monitor(draw)));
            shown += 1;
        }
        self.viewers.truncate(shown);
        Ok(())
    }

    /// `size` is the surface's, which in the middle of a resize is not the sheet's.
    pub fn paint(&mut self, frame: &RawFrame, size: Size) {
        let screen = ScreenDescriptor {
            size_in_pixels: [size.width, size.height],
            pixels_per_point: self.pixels_per_point,
        };
        let mut encoder = frame.command_encoder();
        self.renderer.update_buffers(
            self.gpu.device(),
            self.gpu.queue(),
            &mut encoder,
            &self.primitives,
            &screen,
        );
        self.renderer.render(&mut window::begin_pass(&mut encoder, frame), &self.primitives, &screen);
    }
}

fn whole_pixels(bounds: egui::Rect, pixels_per_point: f32) -> Area {
    let pixels = |point: egui::Pos2| [point.x, point.y].map(|at| f64::from((at * pixels_per_point).round()));
    let (origin, end) = (pixels(bounds.min), pixels(bounds.max));
    Area { origin, size: [0, 1].map(|axis| (end[axis] - origin[axis]).max(1.0)) }
}

struct Monitor(Draw);

impl CallbackTrait for Monitor {
    fn paint<'a>(
        &'a self,
        info: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'a>,
        _: &'a CallbackResources,
    ) {
        let [width, height] = info.screen_size_px.map(|pixels| pixels as f32);
        pass.set_viewport(0.0, 0.0, width, height, 0.0, 1.0);
        self.0.record(pass);
    }
}
