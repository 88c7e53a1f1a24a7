//! One image input: its place in a clip, and the picture that it last showed.

use std::sync::Arc;

use super::{
    Medium, Playhead,
    player::Player,
    playhead::Transport,
    screen::{Recipe, Screen},
    source::Content,
    still::Images,
};
use crate::{
    gpu::{Gpu, Picture},
    notice::Notice,
    param::Size,
};

/// An animation is timed in milliseconds.
const ANIMATION_RATE: f64 = 1000.0;

pub struct Input {
    pub medium: Medium,
    pub edition: u64,
    /// Stays on while another medium or another frame is on its way.
    pub picture: Option<Picture>,
    motion: Option<Motion>,
}

enum Motion {
    Animation { images: Arc<Images>, transport: Transport, shown: Option<usize>, screen: Screen },
    Clip { player: Player, screen: Screen },
}

impl Input {
    pub fn new(medium: Medium, edition: u64, picture: Option<Picture>) -> Self {
        Self { medium, edition, picture, motion: None }
    }

    pub fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    /// Brings the picture up to date. False while the medium's first frame is still to come.
    pub fn show(
        &mut self,
        content: Content,
        playhead: Playhead,
        gpu: &Gpu,
        live: bool,
        notices: &mut Vec<Notice>,
    ) -> bool {
        let motion = match (content, &mut self.motion) {
            (Content::Opening, _) => return false,
            (Content::Failed, _) => {
                self.picture = None;
                return true;
            }
            (Content::Picture(picture), _) => {
                self.picture = Some(picture);
                return true;
            }
            (_, Some(motion)) => motion,
            (Content::Animation(images), motion) => {
                let size = Size::new(images.frames[0].width(), images.frames[0].height());
                let screen = Screen::new(gpu, Recipe::rgba(size));
                motion.insert(Motion::Animation {
                    images,
                    transport: Transport::default(),
                    shown: None,
                    screen,
                })
            }
            (Content::Clip(clip, recipe), motion) => motion
                .insert(Motion::Clip { screen: Screen::new(gpu, recipe), player: Player::new(clip, live) }),
        };
        match motion {
            Motion::Animation { images, transport, shown, screen } => {
                let time =
                    transport.follow(playhead, images.ends[images.ends.len() - 1], ANIMATION_RATE).frame;
                let index = images.ends.partition_point(|end| *end <= time);
                if shown.replace(index) != Some(index) {
                    self.picture = Some(screen.show(&images.frames[index]));
                }
                true
            }
            Motion::Clip { player, screen } => {
                if let Some(frame) = player.advance(playhead, notices) {
                    self.picture = Some(screen.show(&frame));
                }
                player.is_settled()
            }
        }
    }
}
