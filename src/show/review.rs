//! Holds a look against its plugins, and says what does not fit. The look itself is left whole.

use super::{Input, Layer, Links, Look, Plugins, Stage, look::stored_value};
use crate::{
    modulate::{BANK, Source, Trigger},
    notice::{Notice, suggestion},
    param::{Param, position_by_name},
    plugin::Program,
};

/// Each notice begins with `name`. Stages whose plugin is not among `plugins` are passed over.
pub fn review(name: &str, look: &Look, plugins: &Plugins) -> Vec<Notice> {
    let mut notices = Vec::new();
    for layer in &look.layers {
        let mut warn =
            |text: String| notices.push(Notice::warning(format!("{name}: layer {}: {text}", layer.id)));
        if !(0.0..=1.0).contains(&layer.opacity) {
            warn(format!("opacity {} is out of range, so it is clamped to 0 to 1", layer.opacity));
        }
        review_links(&layer.links, &Layer::params()[..1], &mut warn);
    }
    for stage in look.stages() {
        let place = format!("{name}: stage {}", stage.id);
        match plugins.get(&stage.plugin) {
            Some(Ok(program)) => {
                review_stage(stage, program, look, &mut |text| {
                    notices.push(Notice::warning(format!("{place}: {text}")))
                });
            }
            Some(Err(cause)) => notices.push(Notice::error(format!("{place}: {cause}"))),
            None => {}
        }
    }
    notices
}

fn review_stage(stage: &Stage, program: &Program, look: &Look, warn: &mut impl FnMut(String)) {
    for (name, json) in &stage.values {
        let Some(param) = known(name, &program.params, warn) else { continue };
        match stored_value(json, param).filter(|value| param.fit(*value).is_some()) {
            None => warn(format!("{name} takes {}, not {json}, so it has its default", param.takes())),
            Some(value) => param.clamping(value).into_iter().for_each(&mut *warn),
        }
    }
    review_links(&stage.links, &program.params, warn);
    for (name, input) in &stage.images {
        if position_by_name(&program.images, name, |image| &image.name).is_none() {
            let hint = suggestion(name, program.images.iter().map(|image| image.name.as_str()));
            warn(format!("unknown image input \"{name}\"{hint}"));
        }
        if let Input::Layer(id) = input
            && look.layer(id).is_none()
        {
            let hint = suggestion(id, look.layers.iter().map(|layer| &*layer.id));
            warn(format!("{name} shows the unknown layer \"{id}\"{hint}"));
        }
    }
}

fn review_links(links: &Links, params: &[Param], warn: &mut impl FnMut(String)) {
    for (name, links) in links {
        let Some(param) = known(name, params, warn) else { continue };
        for link in links {
            if link.part >= param.parts() {
                warn(format!(
                    "a link moves part {} of {name}, whose parts end at {}",
                    link.part,
                    param.parts() - 1
                ));
            }
            if link.depth.abs() > 1.0 || link.curve.abs() > 1.0 {
                warn(format!("the depth and curve of a link to {name} are clamped to -1 to 1"));
            }
            if let Source::Macro(number) | Source::Envelope(Trigger::Pad(number)) = link.source
                && !(1..=BANK).contains(&number)
            {
                warn(format!(
                    "a link to {name} follows number {number}, but macros and pads run from 1 to {BANK}"
                ));
            }
        }
    }
}

fn known<'a>(name: &str, params: &'a [Param], warn: &mut impl FnMut(String)) -> Option<&'a Param> {
    let index = position_by_name(params, name, |param| &param.id);
    if index.is_none() {
        warn(format!(
            "unknown parameter \"{name}\"{}",
            suggestion(name, params.iter().map(|p| p.id.as_str()))
        ));
    }
    params.get(index?)
}
