//! Random shows, planned against plain.

use std::{cell::RefCell, fs};

use proptest::{prelude::*, test_runner::TestRunner};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;
use virga::{
    param::Blend,
    plugin::Role,
    render::{Image, LayerScene, Transition},
};

use crate::{scenes::*, *};

const FRAMES: u64 = 24;

/// Makes random shows from the whole stock library.
struct Dice<'a> {
    random: Pcg32,
    programs: &'a [Arc<Program>],
}

impl Dice<'_> {
    fn travel(&mut self) -> f64 {
        // The ends are where stages turn idle and layers hide each other.
        [0.0, 1.0, 1.0, self.random.r#gen(), self.random.r#gen()][self.random.gen_range(0..5)]
    }

    fn stage(&mut self, role: Role) -> StageScene {
        let programs: Vec<_> = self.programs.iter().filter(|program| program.role == role).collect();
        let mut stage = stage(programs.choose(&mut self.random).unwrap(), &[]);
        if self.random.r#gen() {
            turn_knobs(&mut stage, &mut std::iter::repeat_with(|| self.travel()));
        }
        stage
    }

    fn filters(&mut self, most: usize) -> Vec<StageScene> {
        (0..self.random.gen_range(0..=most)).map(|_| self.stage(Role::Filter)).collect()
    }

    fn layers(&mut self, count: usize) -> Vec<LayerScene> {
        let mut layers: Vec<_> = (0..count)
            .map(|_| layer([vec![self.stage(Role::Generator)], self.filters(3)].concat()))
            .collect();
        let keys: Vec<_> = layers.iter().map(|layer| layer.key).collect();
        for layer in &mut layers {
            layer.opacity = self.travel();
            layer.blend = if self.random.r#gen() {
                Blend::Normal
            } else {
                *Blend::ALL.choose(&mut self.random).unwrap()
            };
            for image in layer.chain.iter_mut().flat_map(|stage| &mut stage.images) {
                if let Image::Empty = image {
                    *image = Image::Layer(*keys.choose(&mut self.random).unwrap());
                }
            }
        }
        layers
    }

    fn show(&mut self) -> Scene {
        let [look, overlays, left] = [1..5, 0..2, 0..2].map(|counts| self.random.gen_range(counts));
        let mut scene = scene(SIZE, self.layers(look));
        (scene.overlays, scene.master) = (self.layers(overlays), self.filters(2));
        scene.transition = (left > 0).then(|| Transition {
            from: self.layers(left),
            earlier: None,
            stage: self.stage(Role::Transition),
        });
        scene
    }

    /// One thing that a performer might do.
    fn touch(&mut self, scene: &mut Scene) {
        let (travel, last) = (self.travel(), scene.layers.len() - 1);
        let layer = scene.layers.choose_mut(&mut self.random).unwrap();
        match self.random.gen_range(0..6) {
            0 => layer.opacity = travel,
            1 => scene.brightness = travel,
            2 => scene.freeze = !scene.freeze,
            3 => scene.layers.swap(0, last),
            _ => {
                let stage = layer.chain.choose_mut(&mut self.random).unwrap();
                turn_knobs(stage, &mut std::iter::repeat_with(|| self.travel()));
            }
        }
    }
}

#[test]
fn planned_shows_match_plain_ones_within_two_levels() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    let mut names: Vec<_> = files.map(|file| virga::file::stem(&file.unwrap().path())).collect();
    names.sort();
    let programs: Vec<_> = names.iter().map(|name| stock(name)).collect();
    let state = RefCell::new([renderer(PLANNED), renderer(PLAIN)]);
    let passes = RefCell::new([0; 2]);
    let check = |seed: u64| {
        let [planned, plain] = &mut *state.borrow_mut();
        let mut dice = Dice { random: Pcg32::seed_from_u64(seed), programs: &programs };
        let mut scene = dice.show();
        for frame in 0..FRAMES {
            seek(&mut scene, frame);
            // The calm in the middle is long enough for what stands still to be kept.
            if !(5..18).contains(&frame) {
                dice.touch(&mut scene);
            }
            let (ours, oracle) = (draw(planned, &scene), draw(plain, &scene));
            let wrong = differences(&ours, &oracle).filter(|levels| *levels > 2).count() as u64;
            let ids =
                |layer: &LayerScene| layer.chain.iter().map(|stage| stage.id.clone()).collect::<Vec<_>>();
            let layers: Vec<_> = scene.layers_on_air().map(ids).collect();
            prop_assert!(
                1000 * wrong <= SIZE.pixels(),
                "{wrong} pixels differ in frame {frame} of {layers:?}"
            );
            passes.replace_with(|[ours, oracle]| [*ours + planned.passes(), *oracle + plain.passes()]);
        }
        Ok(())
    };
    TestRunner::new(seeded(12)).run(&any::<u64>().no_shrink(), check).unwrap();
    let [ours, oracle] = passes.into_inner();
    assert!(ours < oracle, "planning saved nothing: {ours} passes against {oracle}");
}
