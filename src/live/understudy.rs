//! Plans the looks that are one key away on a device of its own, so that their joined passes are built
//! before they are launched. Until then, a launch would draw them step by step.

use std::{
    collections::HashSet,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::{
    engine::{Input, Performance},
    gpu::Gpu,
    render::{self, Foreseen, Renderer},
    show::{CELLS, Crossfader, Cue, Desk, Look, Set, Show},
    sound::Features,
    time::Tick,
};

/// The device is given back after this long with nothing new to plan.
const LINGER: Duration = Duration::from_secs(5);
const BACKLOG: usize = 64;
/// Past this many known looks, it starts afresh.
const MAX_KNOWN: usize = 4096;

pub struct Understudy {
    desks: Sender<Desk>,
    foreseen: Receiver<Foreseen>,
}

impl Understudy {
    pub fn start(gpu: Gpu) -> std::io::Result<Self> {
        let ((desks, asked), (tell, foreseen)) = (bounded(1), bounded(BACKLOG));
        // A software driver compiles at the first draw, whatever was built before.
        if !gpu.is_software() {
            thread::Builder::new().name("understudy".into()).spawn(move || study(&gpu, &asked, &tell))?;
        }
        Ok(Self { desks, foreseen })
    }

    /// Call this now and then. It never waits.
    pub fn watch(&self, desk: &Desk) {
        _ = self.desks.try_send(desk.clone());
    }

    /// One pass at a time, since each takes the device's lock for a moment.
    pub fn prompt(&self, renderer: &mut Renderer) {
        if !self.foreseen.is_empty() && !renderer.is_compiling() {
            self.foreseen.try_iter().take(1).for_each(|pass| renderer.build_ahead(pass));
        }
    }
}

fn study(gpu: &Gpu, desks: &Receiver<Desk>, tell: &Sender<Foreseen>) {
    let (mut known, mut kept) = (HashSet::new(), None);
    for desk in desks {
        let cells = desk.show.cells().iter().take(CELLS).map(|cell| &cell.look);
        for look in desk.show.preview.iter().map(|cue| &cue.look).chain(cells) {
            if known.len() >= MAX_KNOWN {
                known.clear();
            }
            if !outline(look, &desk).is_some_and(|outline| known.insert(outline)) {
                continue;
            }
            let open = || Renderer::new(render::rehearsal_device(gpu)?, render::Options::default()).ok();
            let Some(mut renderer) = kept.take().map(|(renderer, _)| renderer).or_else(open) else { return };
            // Half way through the transition, and then alone.
            for position in [0.5, 0.0] {
                let silence = Input::at(Tick::default(), Features::silent(0.0));
                let scene = performance(look, &desk, position).advance(&silence, &mut |_, _, _| None);
                renderer.foresee(&scene).into_iter().for_each(|pass| _ = tell.send(pass));
            }
            kept = Some((renderer, Instant::now()));
        }
        kept.take_if(|(_, used)| used.elapsed() > LINGER);
    }
}

/// What a look's passes mainly depend on, once its plugins have loaded.
fn outline(look: &Look, desk: &Desk) -> Option<Vec<(u64, u8)>> {
    let set = &desk.show.set;
    let layers = [look, &set.overlay, &set.master].into_iter().flat_map(|look| &look.layers);
    let stages = layers.flat_map(|layer| layer.chain.iter().map(|stage| (stage, layer.blend as u8)));
    let running = stages.filter(|(stage, _)| !stage.bypass);
    running.map(|(stage, blend)| Some((desk.program(stage)?.version, blend))).collect()
}

fn performance(look: &Arc<Look>, desk: &Desk, position: f64) -> Performance {
    let air = Cue { look: look.clone(), ..Cue::default() };
    let mut performance = Performance::new(Show {
        canvas: desk.show.canvas,
        preview: Some(air.clone()),
        air,
        set: Arc::new(Set { pages: Arc::default(), ..Set::clone(&desk.show.set) }),
        crossfader: Crossfader { position, reversed: false },
        ..Show::default()
    });
    performance.desk.plugins = desk.plugins.clone();
    performance
}
