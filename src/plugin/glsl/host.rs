//! What the host gives a GLSL shader: its values, its images, and inputs that the code implies.

use std::{collections::HashMap, fmt::Write};

use super::outline::Outline;
use crate::{
    param::{Kind, Param, Range, Value},
    plugin::{
        CLAMP_BINDING, Content, FIRST_TEXTURE_BINDING, Feed, Header, ImageInput, Layout, SLOT_BYTES, Shape,
        UNIFORM_BINDING,
    },
};

/// The parameter that stands for the mouse in code that reads one.
const MOUSE: &str = "mouse_position";
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Names, types and values. `$NAME` is a slot of the uniform block.
type Names = [(&'static str, &'static str, &'static str)];

const SHADERTOY: &Names = &[
    ("iResolution", "vec3", "vec3($RENDERSIZE, 1.0)"),
    ("iTime", "float", "$TIME"),
    ("iGlobalTime", "float", "$TIME"),
    ("iTimeDelta", "float", "$TIMEDELTA"),
    ("iFrame", "int", "$FRAMEINDEX"),
    ("iFrameRate", "float", "($TIMEDELTA > 0.0 ? 1.0 / $TIMEDELTA : 60.0)"),
    ("iDate", "vec4", "$DATE - vec4(0.0, 1.0, 0.0, 0.0)"),
    ("iSampleRate", "float", "48000.0"),
    ("iChannelTime", "float[4]", "float[4]($TIME, $TIME, $TIME, $TIME)"),
    // The button is down whenever the point is off the corner.
    ("iMouse", "vec4", "($mouse_position * $RENDERSIZE).xyxy * vec4(1.0, 1.0, 1.0, -1.0)"),
];

/// The uniforms of GLSL Sandbox and glslViewer, for a file that has no header to say otherwise.
const SANDBOX: &Names = &[
    ("time", "float", "$TIME"),
    ("resolution", "vec2", "$RENDERSIZE"),
    ("mouse", "vec2", "$mouse_position"),
    ("u_time", "float", "$TIME"),
    ("u_resolution", "vec2", "$RENDERSIZE"),
    ("u_mouse", "vec2", "$mouse_position * $RENDERSIZE"),
];

/// Adds the channels, samplers and mouse that the code uses and the header does not declare.
pub fn declare_implied(header: &mut Header, outline: &Outline) {
    let words = outline.words();
    let taken: Vec<_> = Layout::of(header).slots.into_iter().map(|slot| slot.name).collect();
    let is_free = |name: &str| {
        words.contains(name)
            && !outline.globals.contains_key(name)
            && !header.cubes.iter().any(|(cube, _)| cube == name)
            && !taken.iter().any(|slot| slot == name || slot.strip_suffix("_size") == Some(name))
    };
    let is_declared = |name: &str| outline.interface.iter().any(|variable| variable.name == name);
    let reads_mouse = (outline.is_shadertoy() && is_free("iMouse"))
        || (header.span.is_empty()
            && ["mouse", "u_mouse"].iter().any(|name| is_declared(name) && is_free(name)));
    let samplers = outline.interface.iter().filter(|variable| variable.is_image()).map(|image| &*image.name);
    let channels = CHANNELS.into_iter().filter(|_| outline.is_shadertoy());
    let images: indexmap::IndexSet<_> = channels.chain(samplers).filter(|name| is_free(name)).collect();

    for name in images {
        let has_incoming = header.images.iter().any(|image| image.feed == Feed::Incoming);
        let is_incoming = !has_incoming && matches!(name, "iChannel0" | "inputImage");
        let feed = if is_incoming { Feed::Incoming } else { Feed::Chosen };
        header.images.push(ImageInput {
            name: name.into(),
            label: name.into(),
            feed,
            playback: Default::default(),
            as_is: false,
        });
    }
    if reads_mouse && !taken.iter().any(|slot| slot == MOUSE) {
        let kind = Kind::Point { x: Range::UNIT, y: Range::UNIT, bounded: true };
        let help = "Where the shader believes the mouse to be.";
        header.params.push(Param::new(MOUSE, "Mouse", help, kind, Value::Point([0.0; 2])));
    }
}

pub struct Host<'a> {
    header: &'a Header,
    layout: &'a Layout,
    /// The type and the expression of each name that a shader may use without declaring it.
    values: HashMap<String, (&'static str, String)>,
}

impl<'a> Host<'a> {
    pub fn new(header: &'a Header, layout: &'a Layout) -> Self {
        let mut host = Self { header, layout, values: HashMap::new() };
        let sandbox = if header.span.is_empty() { SANDBOX } else { &[] };
        for &(name, kind, value) in SHADERTOY.iter().chain(sandbox) {
            host.offer(name, kind, host.with_slots(value));
        }
        let sizes =
            CHANNELS.map(|name| format!("vec3({}, 1.0)", host.size(name).unwrap_or("vec2(0.0)".into())));
        host.offer("iChannelResolution", "vec3[4]", format!("vec3[4]({})", sizes.join(", ")));
        for (index, (name, _)) in header.cubes.iter().enumerate() {
            host.offer(name, "isf_Cube", format!("isf_Cube({index})"));
        }
        for (index, slot) in layout.slots.iter().enumerate() {
            let member = format!("isf.slot{index}");
            match (slot.content, slot.shape) {
                (Content::TextureSize(texture), _) => {
                    let name = &layout.textures[texture];
                    host.offer(&format!("_{name}_imgSize"), "vec2", member);
                    host.offer(&format!("_{name}_imgRect"), "vec4", "vec4(0.0, 0.0, 1.0, 1.0)".into());
                    host.offer(&format!("_{name}_flip"), "bool", "false".into());
                }
                (_, Shape::Bool) => host.offer(&slot.name, "bool", member + " != 0"),
                (_, shape) => host.offer(&slot.name, type_of(shape), member),
            }
        }
        for texture in &layout.textures {
            host.values.remove(texture);
        }
        host
    }

    /// A name's type, and an expression for its value.
    pub fn value(&self, name: &str) -> Option<(&'static str, &str)> {
        self.values.get(name).map(|(kind, value)| (*kind, value.as_str()))
    }

    pub fn binding(&self, texture: &str) -> Option<usize> {
        Some(FIRST_TEXTURE_BINDING as usize + self.layout.textures.iter().position(|name| name == texture)?)
    }

    /// An expression for the size that the shader is to believe a texture has.
    pub fn size(&self, texture: &str) -> Option<String> {
        let content = Content::TextureSize(self.layout.textures.iter().position(|name| name == texture)?);
        Some(format!("isf.slot{}", self.layout.slots.iter().position(|slot| slot.content == content)?))
    }

    pub fn has_cubes(&self) -> bool {
        !self.header.cubes.is_empty()
    }

    /// The uniform block, the sampler, the functions of `library.glsl` and the cube maps.
    pub fn prelude(&self) -> String {
        let mut text =
            format!("#version 450\nlayout(binding = {UNIFORM_BINDING}, std140) uniform isf_Block {{\n");
        for (index, slot) in self.layout.slots.iter().enumerate() {
            let _ = writeln!(
                text,
                "layout(offset = {}) {} slot{index};",
                index * SLOT_BYTES,
                type_of(slot.shape)
            );
        }
        let _ = writeln!(text, "}} isf;\nlayout(binding = {CLAMP_BINDING}) uniform sampler isf_clamp;");
        text += super::rewrite::LIBRARY;
        if self.has_cubes() {
            text += &self.cubes();
        }
        text
    }

    /// A cube map is six ordinary textures, so that every plugin has the same kind of bindings.
    fn cubes(&self) -> String {
        let (mut faces, mut cases) = (String::new(), String::new());
        let textures = self.header.cubes.iter().flat_map(|(_, first)| *first..first + 6);
        for (face, texture) in textures.enumerate() {
            let binding = FIRST_TEXTURE_BINDING as usize + texture;
            let _ = writeln!(faces, "layout(binding = {binding}) uniform texture2D isf_face{face};");
            let _ = writeln!(cases, "if (face == {face}) return isf_texture(isf_face{face}, at.xy);");
        }
        format!(
            "{faces}struct isf_Cube {{ int index; }};
            vec4 isf_texture(isf_Cube cube, vec3 direction) {{
                vec3 at = isf_on_cube(direction);
                int face = 6 * cube.index + int(at.z);
                {cases} return vec4(0.0);
            }}
            vec4 isf_texture(isf_Cube cube, vec3 direction, float level) {{ return isf_texture(cube, direction); }}\n"
        )
    }

    fn offer(&mut self, name: &str, kind: &'static str, value: String) {
        self.values.insert(name.into(), (kind, value));
    }

    fn with_slots(&self, template: &str) -> String {
        let mut pieces = template.split('$');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let after =
                piece.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
            let name = &piece[..piece.len() - after.len()];
            match self.layout.slots.iter().position(|slot| slot.name == name) {
                Some(index) => format!("{text}isf.slot{index}{after}"),
                // Only the mouse can be missing.
                None => format!("{text}vec2(0.0){after}"),
            }
        })
    }
}

fn type_of(shape: Shape) -> &'static str {
    match shape {
        Shape::Float => "float",
        Shape::Int | Shape::Bool => "int",
        Shape::Uint => "uint",
        Shape::Vec2 => "vec2",
        Shape::Vec4 => "vec4",
    }
}
