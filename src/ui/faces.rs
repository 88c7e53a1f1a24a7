//! Thumbnails as textures. Only those in view are asked for, and those least lately seen are let go.

use std::collections::HashMap;

use nannou_egui::egui::{self, ColorImage, TextureHandle, TextureOptions};

use super::widgets::tile::Face;
use crate::{
    live::Live,
    thumbnail::{Subject, Thumbnails},
};

/// Textures kept beyond those in view: about 24 MB.
const KEPT: usize = 160;

struct Known {
    picture: Result<TextureHandle, String>,
    seen: u64,
}

pub struct Faces {
    thumbnails: Thumbnails,
    known: HashMap<Subject, Known>,
    wanted: Vec<Subject>,
    frame: u64,
}

impl Faces {
    pub fn new(live: &Live) -> Self {
        let plugins = live.plugins().clone();
        let thumbnails =
            Thumbnails::start(live.folders().cache.join("thumbnails"), move || plugins.plugins());
        Self { thumbnails, known: HashMap::new(), wanted: Vec::new(), frame: 0 }
    }

    pub fn of(&mut self, subject: Subject) -> Face {
        let Some(known) = self.known.get_mut(&subject) else {
            self.wanted.push(subject);
            return Face::Waiting;
        };
        known.seen = self.frame;
        match &known.picture {
            Ok(texture) => Face::Picture(texture.id()),
            Err(cause) => Face::Broken(cause.clone()),
        }
    }

    /// Tries the broken ones again, since what they lacked may have come.
    pub fn forgive(&mut self) {
        self.known.retain(|_, known| known.picture.is_ok());
    }

    /// While `busy`, nothing more is drawn: the show needs the GPU.
    pub fn end_frame(&mut self, ctx: &egui::Context, busy: bool) {
        for (subject, image) in self.thumbnails.finished() {
            let picture = image.map(|image| {
                let size = [image.width() as usize, image.height() as usize];
                ctx.load_texture("thumbnail", ColorImage::from_rgb(size, &image), TextureOptions::LINEAR)
            });
            self.known.insert(subject, Known { picture, seen: self.frame });
        }
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.retain(|subject| !self.known.contains_key(subject));
        self.thumbnails.want(wanted, busy);

        let out_of_view = || self.known.iter().filter(|(_, known)| known.seen < self.frame);
        if self.known.len() > KEPT && out_of_view().count() > KEPT {
            let mut seen: Vec<_> = out_of_view().map(|(_, known)| known.seen).collect();
            let oldest_kept = *seen.select_nth_unstable(KEPT / 4).1;
            self.known.retain(|_, known| known.seen > oldest_kept);
        }
        self.frame += 1;
    }
}
