//! One frame with every value worked out: what the engine hands to the renderer.

use std::sync::Arc;

use crate::{
    gpu::Picture,
    param::{Blend, Size, Value},
    plugin::Program,
    sound::Features,
};

/// Tells one running stage or layer from another, and stays the same from frame to frame.
/// What the renderer keeps under a key, it drops once the key has left the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub u64);

/// Drawn in the order of its fields.
#[derive(Clone, Debug)]
pub struct Scene {
    pub size: Size,
    /// The tick's time, which neither the master speed nor a pause changes.
    pub time: f64,
    /// The picture that is being left, while a transition or the crossfader is under way.
    pub transition: Option<Transition>,
    /// The look on air, bottom to top, or the one that `transition` leads to.
    pub layers: Vec<LayerScene>,
    /// Blended over the look, after the transition.
    pub overlays: Vec<LayerScene>,
    /// Filters over everything: the master chain, then the punch effects that are held.
    pub master: Vec<StageScene>,
    /// Keeps showing the last picture. Brightness still applies.
    pub freeze: bool,
    /// Scales the colour. At 0 the canvas is opaque black.
    pub brightness: f64,
    /// The look off air, drawn small and only when previews are asked for.
    pub preview: Option<Vec<LayerScene>>,
    pub sound: Features,
    /// Year, month, day, and seconds since midnight.
    pub date: [f32; 4],
}

impl Scene {
    /// The transitions under way, the latest first.
    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        std::iter::successors(self.transition.as_ref(), |transition| transition.earlier.as_deref())
    }

    /// Every layer but those of the look off air.
    pub fn layers_on_air(&self) -> impl Iterator<Item = &LayerScene> {
        self.transitions().flat_map(|transition| &transition.from).chain(&self.layers).chain(&self.overlays)
    }
}

#[derive(Clone, Debug)]
pub struct Transition {
    /// The layers that are being left. They may be in a transition themselves.
    pub from: Vec<LayerScene>,
    pub earlier: Option<Box<Transition>>,
    /// A transition plugin with its progress set: `Image::Incoming` is `from`.
    pub stage: StageScene,
}

#[derive(Clone, Debug)]
pub struct LayerScene {
    pub key: Key,
    /// The first stage's incoming picture is transparent. Bypassed stages are left out.
    pub chain: Vec<StageScene>,
    /// A muted layer has 0 here, and can still feed another layer's stage.
    pub opacity: f64,
    pub blend: Blend,
}

#[derive(Clone, Debug)]
pub struct StageScene {
    pub key: Key,
    /// The stage's id, for messages.
    pub id: Arc<str>,
    pub program: Arc<Program>,
    /// One for each of the program's parameters, fitted and modulated.
    pub values: Vec<Value>,
    /// One for each of its phases, wrapped. A 1D phase has the same number twice.
    pub phases: Vec<[f64; 2]>,
    /// One for each of its image inputs.
    pub images: Vec<Image>,
    /// `TIME` and `TIMEDELTA` in seconds, and `FRAMEINDEX`.
    pub time: f64,
    pub delta: f64,
    pub frame: u64,
    /// New on every frame, unless the show is paused.
    pub seed: u32,
    /// Clears the stage's persistent targets before this frame.
    pub reset: bool,
    /// The show is paused: persistent targets stay as they are.
    pub paused: bool,
}

#[derive(Clone, Debug)]
pub enum Image {
    Incoming,
    /// What a transition leads to.
    End,
    /// Another layer's picture before its opacity. Where layers feed each other, the frame before.
    Layer(Key),
    Picture(Picture),
    /// The renderer makes these two from the scene's sound.
    Waveform,
    Spectrum,
    /// Transparent.
    Empty,
}
