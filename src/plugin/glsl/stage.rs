//! What goes before and after a shader's own code: the built-in variables, the varyings, and `main`.

use std::{collections::HashSet, fmt::Write};

use super::outline::{Outline, Variable};
use crate::plugin::Fault;

/// Numbers that pass from the vertex to the fragment shader, besides `isf_FragNormCoord`.
pub const MAX_VARYINGS: usize = 58;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Vertex,
    Fragment,
}

/// A vertex shader's outputs, number by number. naga takes no arrays or matrices between stages.
pub struct Varyings {
    /// Each variable's name, and an expression for each of its numbers.
    parts: Vec<(String, Vec<String>)>,
}

impl Varyings {
    pub fn of(vertex: &Outline) -> Result<Self, Fault> {
        let own = ["x", "y"].map(|axis| format!("usr_isf_FragNormCoord.{axis}"));
        let mut varyings = Self { parts: vec![("isf_FragNormCoord".into(), own.into())] };
        for variable in
            vertex.interface.iter().filter(|variable| matches!(&*variable.storage, "varying" | "out"))
        {
            let refuse = |cause: &str| variable.declaration[0].fault(format!("{}: {cause}", variable.name));
            let parts =
                parts_of(&variable.kind).ok_or_else(|| refuse("a varying holds numbers, not structs"))?;
            if variable.length == Some(0) {
                return Err(refuse("an array between stages needs a constant length"));
            }
            if variable.length.unwrap_or(1).saturating_mul(parts.len()) > MAX_VARYINGS + 2 - varyings.count()
            {
                return Err(refuse(&format!(
                    "the varyings hold more than the limit of {MAX_VARYINGS} numbers"
                )));
            }
            let name = super::rewrite::variable_name(&variable.name);
            let elements: Vec<_> = match variable.length {
                Some(length) => (0..length).map(|index| format!("{name}[{index}]")).collect(),
                None => vec![name],
            };
            let numbers =
                elements.iter().flat_map(|element| parts.iter().map(move |part| format!("{element}{part}")));
            varyings.parts.push((variable.name.clone(), numbers.collect()));
        }
        Ok(varyings)
    }

    /// The value of a fragment shader's variable, if the vertex shader has its like.
    pub fn value(&self, variable: &Variable) -> Option<String> {
        let index = self.parts.iter().position(|(name, _)| *name == variable.name)?;
        let first: usize = self.parts[..index].iter().map(|(_, numbers)| numbers.len()).sum();
        let (kind, width) = (&variable.kind, parts_of(&variable.kind)?.len());
        let numbers = first..first + self.parts[index].1.len();
        if variable.length.unwrap_or(1).saturating_mul(width) != numbers.len() {
            return None;
        }
        let round = if kind.starts_with(['i', 'u', 'b']) { "round" } else { "" };
        let numbers: Vec<_> = numbers.map(|n| format!("{round}(isf_varying{}[{}])", n / 4, n % 4)).collect();
        let elements: Vec<_> =
            numbers.chunks(width).map(|parts| format!("{kind}({})", parts.join(", "))).collect();
        Some(match variable.length {
            Some(length) => format!("{kind}[{length}]({})", elements.join(", ")),
            None => elements.concat(),
        })
    }

    fn count(&self) -> usize {
        self.parts.iter().map(|(_, numbers)| numbers.len()).sum()
    }

    fn declarations(&self, direction: &str) -> String {
        let declare = |n| format!("layout(location = {n}) {direction} vec4 isf_varying{n};\n");
        (0..self.count().div_ceil(4)).map(declare).collect()
    }
}

/// What picks each number out of a value of this type.
fn parts_of(kind: &str) -> Option<Vec<String>> {
    let size = |digit: u8| usize::from(digit - b'0');
    match *kind.as_bytes() {
        [b'm', b'a', b't', columns @ b'2'..=b'4', ref rest @ ..] => {
            let rows = if let [b'x', rows @ b'2'..=b'4'] = *rest { size(rows) } else { size(columns) };
            Some((0..size(columns) * rows).map(|n| format!("[{}][{}]", n / rows, n % rows)).collect())
        }
        [.., b'v', b'e', b'c', length @ b'2'..=b'4'] => {
            Some((0..size(length)).map(|n| format!("[{n}]")).collect())
        }
        _ => matches!(kind, "float" | "int" | "uint" | "bool").then(|| vec![String::new()]),
    }
}

const VERTEX_OPENING: &str = "
    out gl_PerVertex { vec4 gl_Position; };
    vec4 usr_gl_Position;
    float usr_gl_PointSize;
    vec4 usr_gl_TexCoord[2];
    vec4 usr_gl_MultiTexCoord0 = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0.0, 1.0);
    vec4 usr_VERTEXDATA = vec4(usr_gl_MultiTexCoord0.xy * isf.slot0, 0.0, 1.0);
    vec4 usr_gl_Vertex = usr_VERTEXDATA;
    mat4 usr_gl_ModelViewMatrix = mat4(1.0);
    mat4 usr_gl_ProjectionMatrix = mat4(
        2.0 / isf.slot0.x, 0, 0, 0, 0, 2.0 / isf.slot0.y, 0, 0, 0, 0, -1, 0, -1, -1, 0, 1);
    mat4 usr_gl_ModelViewProjectionMatrix = usr_gl_ProjectionMatrix;
    vec4 ftransform() { return vec4(usr_gl_MultiTexCoord0.xy * 2.0 - 1.0, 0.0, 1.0); }
    void isf_vertShaderInit() {
        usr_gl_Position = ftransform();
        usr_isf_FragNormCoord = usr_gl_MultiTexCoord0.xy;
    }
    vec2 isf_place = usr_isf_FragNormCoord = usr_gl_MultiTexCoord0.xy;\n";

const FRAGMENT_OPENING: &str = "
    layout(location = 0) out vec4 isf_color;
    vec4 usr_gl_FragCoord = vec4(gl_FragCoord.xy, 0.5, 1.0);
    vec4 usr_gl_FragColor;
    vec4 usr_gl_FragData[1];
    vec4 usr_gl_TexCoord[1] = vec4[1](vec4(isf_place, 0.0, 1.0));
    float usr_gl_FragDepth;
    const bool usr_gl_FrontFacing = true;\n";

impl Stage {
    /// `isf_FragNormCoord` is set by an initialiser, because the shader's own initialisers may read it.
    pub fn opening(self, varyings: Option<&Varyings>) -> String {
        let declared =
            |direction| varyings.map(|varyings| varyings.declarations(direction)).unwrap_or_default();
        match self {
            Self::Vertex => declared("out") + VERTEX_OPENING,
            Self::Fragment => {
                let place =
                    if varyings.is_some() { "isf_varying0.xy" } else { "gl_FragCoord.xy / isf.slot0" };
                format!(
                    "{}vec2 isf_place = usr_isf_FragNormCoord = {place};{FRAGMENT_OPENING}",
                    declared("in")
                )
            }
        }
    }

    pub fn closing(self, outline: &Outline, words: &HashSet<&str>, varyings: Option<&Varyings>) -> String {
        let mut body = String::from("fun_main();\n");
        if self == Self::Vertex {
            let numbers =
                varyings.iter().flat_map(|varyings| &varyings.parts).flat_map(|(_, numbers)| numbers);
            for (n, number) in numbers.enumerate() {
                let _ = writeln!(body, "isf_varying{}[{}] = float({number});", n / 4, n % 4);
            }
            // Row 0 is the bottom one, and depth runs from 0 where OpenGL's runs from -1.
            body += "vec4 p = usr_gl_Position; gl_Position = vec4(p.x, -p.y, 0.5 * (p.z + p.w), p.w);";
        } else if outline.is_shadertoy() {
            // Shadertoy ignores alpha, and so its shaders leave anything in it.
            body = "vec4 c; fun_mainImage(c, gl_FragCoord.xy); isf_color = vec4(c.rgb, 1.0);".into();
        } else {
            let own = outline.interface.iter().find(|variable| variable.storage == "out");
            let color = match own.filter(|own| words.contains(&*own.name)) {
                Some(own) if own.kind == "vec3" => {
                    format!("vec4({}, 1.0)", super::rewrite::variable_name(&own.name))
                }
                Some(own) => super::rewrite::variable_name(&own.name),
                None if words.contains("gl_FragData") => "usr_gl_FragData[0]".into(),
                None => "usr_gl_FragColor".into(),
            };
            let _ = write!(body, "isf_color = {color};");
        }
        format!("void main() {{\n{body}\n}}\n")
    }
}
