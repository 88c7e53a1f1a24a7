//! The JSON comment that opens a plugin: ISF's header, with a few keys of virga's own.

mod comment;
mod fields;
mod input;

use std::{collections::HashSet, ops::Range, path::Path};

use serde_json::Value as Json;

use self::fields::Fields;
use super::{Expression, Extent, Fault, Feed, ImageInput, Phase, Role, Source, Target, error::line_at};
use crate::param::{Param, Size};

pub const MAX_PASSES: usize = 64;
/// With phases, which are counted among them.
pub const MAX_PARAMS: usize = 512;
/// Image inputs and imported images together.
pub const MAX_IMAGES: usize = 32;
pub const MAX_TARGET_SIDE: u32 = 16_384;

/// What a plugin declares. The fields mean what those of [`Program`](super::Program) do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The bytes of the source that the comment takes. Empty where there is none.
    pub span: Range<usize>,
    pub description: String,
    pub credit: String,
    pub categories: Vec<String>,
    pub params: Vec<Param>,
    /// The parameters, by index, that the shader gets as integers.
    pub integers: Vec<usize>,
    pub phases: Vec<Phase>,
    pub images: Vec<ImageInput>,
    /// Each imported cube map's name, and the first of the six images that are its faces.
    pub cubes: Vec<(String, usize)>,
    pub targets: Vec<Target>,
    /// Each pass's target.
    pub passes: Vec<Option<usize>>,
    pub detail: Option<Extent>,
    pub idle: Option<Expression>,
    pub opaque: Option<Expression>,
}

/// What is wrong, and a text of the header that tells the line.
struct Flaw {
    near: String,
    cause: String,
}

/// Marks an error as being about the entry or key `name`.
fn about(name: &str) -> impl Fn(String) -> Flaw {
    move |cause| Flaw { near: format!("\"{name}\""), cause: format!("in the header, at \"{name}\": {cause}") }
}

impl Header {
    /// What the comment alone says. A source without one has one pass and no inputs.
    pub(super) fn parse(source: &Source) -> Result<Self, Fault> {
        let text = &source.text;
        let mut header = Self { span: comment::find(text)?, passes: vec![None], ..Self::default() };
        if !header.span.is_empty() {
            let json = comment::read_json(text, header.span.clone())?;
            // Behind a folder, an imported PATH can only be a file's, never an address.
            let folder = source.path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
            let top = json.as_object().map(Fields).ok_or(Fault::new(None, "the header is not a { … }"))?;
            header.fill(top, folder).map_err(|flaw| {
                let near = text[header.span.clone()].find(&flaw.near).unwrap_or(0);
                Fault::new(line_at(text, header.span.start + near), flaw.cause)
            })?;
        }
        Ok(header)
    }

    pub fn role(&self) -> Role {
        let has = |feed| self.images.iter().any(|image| image.feed == feed);
        match (has(Feed::Incoming), has(Feed::End)) {
            (_, true) => Role::Transition,
            (true, _) => Role::Filter,
            _ => Role::Generator,
        }
    }

    /// The source with the header blanked out, so that every byte and line stays where it was.
    pub fn code(&self, text: &str) -> String {
        let blank = text[self.span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        [&text[..self.span.start], &blank.collect::<String>(), &text[self.span.end..]].concat()
    }

    fn fill(&mut self, top: Fields, folder: &Path) -> Result<(), Flaw> {
        self.description = top.text("DESCRIPTION");
        self.credit = top.text("CREDIT");
        self.categories =
            top.list("CATEGORIES").iter().map(fields::text).filter(|name| !name.is_empty()).collect();
        self.read_inputs(&entries(top, "INPUTS", MAX_PARAMS + MAX_IMAGES)?)?;
        self.read_imported(top, folder).map_err(about("IMPORTED"))?;
        for phase in entries(top, "PHASES", MAX_PARAMS)? {
            self.phases.push(self.phase(phase).map_err(about(&phase.text("NAME")))?);
        }
        self.read_buffers(top).map_err(about("PERSISTENT_BUFFERS"))?;
        self.read_passes(&entries(top, "PASSES", MAX_PASSES)?)?;
        let detail =
            top.object("DETAIL").and_then(|detail| detail.map(|detail| self.extent(detail)).transpose());
        self.detail = detail.map_err(about("DETAIL"))?;
        self.idle = self.expression(top, "IDLE").map_err(about("IDLE"))?;
        self.opaque = self.expression(top, "OPAQUE").map_err(about("OPAQUE"))?;
        at_most(self.params.len() + self.phases.len(), MAX_PARAMS, "parameters").map_err(about("INPUTS"))?;
        at_most(self.images.len(), MAX_IMAGES, "images").map_err(about("INPUTS"))?;
        self.check_names()
    }

    fn read_inputs(&mut self, inputs: &[Fields]) -> Result<(), Flaw> {
        let mut images = Vec::new();
        for &entry in inputs {
            let name = entry.text("NAME");
            if let Some(feed) = input::feed(entry).map_err(about(&name))? {
                images.push((entry, feed));
                continue;
            }
            if input::is_integer(entry) {
                self.integers.push(self.params.len());
            }
            self.params.push(input::param(entry).map_err(about(&name))?);
        }
        for (entry, feed) in images {
            self.images.push(input::image(entry, feed, &self.params).map_err(about(&entry.text("NAME")))?);
        }
        self.assign_feeds();
        Ok(())
    }

    /// Settles which image is the incoming one, where the names leave a choice.
    fn assign_feeds(&mut self) {
        let find = |name: &str| self.images.iter().position(|image| image.name == name);
        let has_progress = self.params.iter().any(|param| param.id == "progress");
        if let (Some(start), Some(end), true) = (find("startImage"), find("endImage"), has_progress) {
            (self.images[start].feed, self.images[end].feed) = (Feed::Incoming, Feed::End);
        } else if let (Some(_), Some(channel)) = (find("inputImage"), find("iChannel0"))
            && self.images[channel].feed == Feed::Incoming
        {
            self.images[channel].feed = Feed::Chosen;
        }
    }

    fn read_imported(&mut self, top: Fields, folder: &Path) -> Result<(), String> {
        for (name, entry) in named_entries(top, "IMPORTED")? {
            let paths = entry.map(|entry| entry.list("PATH")).unwrap_or_default();
            let names = match paths.len() {
                1 => vec![name],
                6 => {
                    self.cubes.push((name.clone(), self.images.len()));
                    (0..6).map(|face| format!("{name}_face{face}")).collect()
                }
                _ => return Err(format!("\"{name}\" needs a PATH, or a list of six for a cube map")),
            };
            for (name, path) in names.into_iter().zip(paths) {
                let feed = Feed::Imported(folder.join(fields::text(path).replace('\\', "/")));
                self.images.push(ImageInput {
                    label: name.clone(),
                    name,
                    feed,
                    playback: Default::default(),
                    as_is: false,
                });
            }
        }
        Ok(())
    }

    fn phase(&self, entry: Fields) -> Result<Phase, String> {
        let period = entry.number("PERIOD")?.unwrap_or(1.0);
        if period <= 0.0 {
            return Err("PERIOD must be above 0".into());
        }
        let mut phase = Phase { name: entry.text("NAME"), params: Vec::new(), factor: 1.0, period };
        for term in entry.list("RATE") {
            match fields::number(term) {
                Some(number) => phase.factor *= number,
                None => phase.params.push(input::param_named(&self.params, &fields::text(term))?),
            }
        }
        if !phase.factor.is_finite() || phase.params.iter().any(|param| self.params[*param].parts() > 2) {
            return Err("RATE takes numbers, and the names of number and point inputs".into());
        }
        Ok(phase)
    }

    /// Version 1 of ISF lists its persistent targets apart from the passes.
    fn read_buffers(&mut self, top: Fields) -> Result<(), String> {
        let buffers = named_entries(top, "PERSISTENT_BUFFERS")?;
        at_most(buffers.len(), MAX_PASSES, "buffers")?;
        for (name, entry) in buffers {
            let index = self.target(name, entry)?;
            self.targets[index].persistent = true;
        }
        Ok(())
    }

    fn read_passes(&mut self, passes: &[Fields]) -> Result<(), Flaw> {
        if !passes.is_empty() {
            self.passes.clear();
        }
        for &pass in passes {
            let name = pass.text("TARGET");
            let target = (!name.is_empty()).then(|| self.target(name.clone(), Some(pass)));
            self.passes.push(target.transpose().map_err(about(&name))?);
        }
        Ok(())
    }

    /// Adds what an entry says to the target of that name, which several passes may share.
    fn target(&mut self, name: String, entry: Option<Fields>) -> Result<usize, String> {
        let index = self.targets.iter().position(|target| target.name == name).unwrap_or_else(|| {
            self.targets.push(Target { name, ..Target::default() });
            self.targets.len() - 1
        });
        let Some(entry) = entry else { return Ok(index) };
        let extent = self.extent(entry)?;
        // On a canvas of one pixel, what is left is the size that the header itself asks for.
        let defaults: Vec<_> = self.params.iter().map(|param| param.default).collect();
        let size = extent.size(Size::new(1, 1), &defaults);
        at_most(size.width.max(size.height) as usize, MAX_TARGET_SIDE as usize, "pixels along a side")?;

        let target = &mut self.targets[index];
        target.persistent |= entry.flag("PERSISTENT")?;
        target.float |= entry.flag("FLOAT")?;
        target.extent.width = extent.width.or(target.extent.width.take());
        target.extent.height = extent.height.or(target.extent.height.take());
        Ok(index)
    }

    fn extent(&self, entry: Fields) -> Result<Extent, String> {
        Ok(Extent { width: self.expression(entry, "WIDTH")?, height: self.expression(entry, "HEIGHT")? })
    }

    fn expression(&self, entry: Fields, key: &str) -> Result<Option<Expression>, String> {
        let text = Some(entry.text(key)).filter(|text| !text.is_empty());
        let parse = |text: String| Expression::parse(&text, &self.params);
        text.map(parse).transpose().map_err(|cause| format!("{key} cannot be worked out: {cause}"))
    }

    /// Names are written into the shader, so nothing but an identifier may pass.
    fn check_names(&self) -> Result<(), Flaw> {
        let names = (self.params.iter().map(|param| &param.id))
            .chain(self.phases.iter().map(|phase| &phase.name))
            .chain(self.images.iter().map(|image| &image.name))
            .chain(self.targets.iter().map(|target| &target.name));
        let mut seen = HashSet::new();
        for name in names {
            let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            if !is_identifier {
                return Err(about(name)(
                    "a NAME is letters, digits and _, and does not begin with a digit".into(),
                ));
            }
            if !seen.insert(name) {
                return Err(about(name)("this name is declared twice; rename one".into()));
            }
        }
        Ok(())
    }
}

fn entries<'a>(top: Fields<'a>, key: &str, limit: usize) -> Result<Vec<Fields<'a>>, Flaw> {
    at_most(top.list(key).len(), limit, "entries").and_then(|()| top.objects(key)).map_err(about(key))
}

/// The entries of a dictionary by name, of a list of names, or of a list of objects with a `NAME`.
fn named_entries<'a>(top: Fields<'a>, key: &str) -> Result<Vec<(String, Option<Fields<'a>>)>, String> {
    if let Some(Json::Object(dictionary)) = top.get(key) {
        return Ok(dictionary
            .iter()
            .map(|(name, entry)| (name.clone(), entry.as_object().map(Fields)))
            .collect());
    }
    let entry = |item: &'a Json| match item {
        Json::String(name) => Ok((name.clone(), None)),
        Json::Object(entry) => Ok((Fields(entry).text("NAME"), Some(Fields(entry)))),
        other => Err(format!("{other} is neither a name nor a {{ … }}")),
    };
    top.list(key).iter().map(entry).collect()
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("{count} {what} are more than the limit of {limit}")) }
}
