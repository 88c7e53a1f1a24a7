//! JSON as people write it: comments, trailing commas, and names in any letter case.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value as Json;

use super::{MIB, read_text, write_atomically};
use crate::notice::{Notice, suggestion};

/// The largest preset, set, map or settings file.
pub const MAX_BYTES: u64 = 128 * MIB;

/// Keys that virga does not know. Flatten one into a type so that they are written back on save.
pub type Unknown = serde_json::Map<String, Json>;

/// A file's content, with what was odd about it.
#[derive(Debug)]
pub struct Loaded<T> {
    pub content: T,
    pub notices: Vec<Notice>,
}

/// Reads a file whose `version` is at most `version`.
pub fn read<T: DeserializeOwned + JsonSchema>(path: &Path, version: u32) -> Result<Loaded<T>> {
    decode(read_untyped(path)?, version, &path.display().to_string())
}

pub fn read_untyped(path: &Path) -> Result<Json> {
    parse(&read_text(path, MAX_BYTES)?).with_context(|| path.display().to_string())
}

pub fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(content)? + "\n";
    let (name, most) = (path.display(), MAX_BYTES / MIB);
    ensure!(text.len() as u64 <= MAX_BYTES, "{name} would be over {most} MiB, and could not be opened again");
    write_atomically(path, text.as_bytes())
}

/// A syntax error names its line and column.
pub fn parse(text: &str) -> Result<Json> {
    // With commas optional, `[0,5 1]` from a decimal comma would be read as three numbers.
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let json: Option<Json> = jsonc_parser::parse_to_serde_value(text, &options)?;
    json.context("there is no JSON in it")
}

/// Turns parsed JSON into its type. Errors and notices begin with `name`.
pub fn decode<T: DeserializeOwned + JsonSchema>(
    mut json: Json,
    version: u32,
    name: &str,
) -> Result<Loaded<T>> {
    let schema = schemars::schema_for!(T);
    let mut walk = Walk { root: schema.as_value(), place: Vec::new(), unknown: Vec::new() };
    walk.respell(&mut json, &[schema.as_value()]).with_context(|| name.to_owned())?;
    if let Some(found) = json.get("version").and_then(Json::as_f64) {
        refuse_newer(found, version).with_context(|| name.to_owned())?;
    }
    let content = serde_path_to_error::deserialize(json).map_err(|error| match error.path().to_string() {
        place if place == "." => anyhow!("{name}: {}", error.inner()),
        place => anyhow!("{name}: at {place}: {}", error.inner()),
    })?;
    let notices = walk.unknown.iter().map(|text| Notice::warning(format!("{name}: {text}"))).collect();
    Ok(Loaded { content, notices })
}

/// Removes a file's `version`, which must be there and be at most `newest`.
pub fn take_version(object: &mut Unknown, newest: u32) -> Result<()> {
    let key = object.keys().find(|key| key.eq_ignore_ascii_case("version")).cloned();
    let version = key.and_then(|key| object.shift_remove(&key));
    let version =
        version.with_context(|| format!("it has no version; begin it with \"version\": {newest}"))?;
    let number =
        version.as_f64().or_else(|| version.as_str()?.trim().parse().ok()).filter(|number| *number >= 1.0);
    refuse_newer(number.with_context(|| format!("version is a number from 1 up, not {version}"))?, newest)
}

pub fn refuse_newer(version: f64, newest: u32) -> Result<()> {
    if version > newest.into() {
        bail!("version {version} is newer than this virga, which reads up to version {newest}; update virga");
    }
    Ok(())
}

/// Follows a document along its schema, to spell its names as the schema does and list the unknown.
struct Walk<'a> {
    root: &'a Json,
    place: Vec<String>,
    unknown: Vec<String>,
}

impl<'a> Walk<'a> {
    /// A file of nothing but unknown keys should not bury the user in messages.
    const MAX_UNKNOWN: usize = 20;

    fn respell(&mut self, json: &mut Json, schemas: &[&'a Json]) -> Result<()> {
        let mut forms = Vec::new();
        schemas.iter().for_each(|schema| self.collect_forms(schema, &mut forms));
        let keyword = |name: &'static str| forms.iter().filter_map(move |form| form.get(name));
        match json {
            Json::String(text) => {
                let listed = keyword("enum").filter_map(Json::as_array).flatten();
                let mut words = listed.chain(keyword("const")).filter_map(Json::as_str);
                if let Some(word) = words.find(|word| word.eq_ignore_ascii_case(text.trim())) {
                    *text = word.into();
                }
                let takes = |kind: &str| keyword("type").any(|own| own == kind);
                if (takes("number") || takes("integer"))
                    && !takes("string")
                    && let Ok(number) = text.trim().parse()
                {
                    *json = Json::Number(number);
                }
            }
            // Programs that know only floats write 1 as 1.0.
            Json::Number(number) if keyword("type").any(|kind| kind == "integer") => {
                if let Some(whole) = number.as_f64().filter(|n| number.is_f64() && n.fract() == 0.0) {
                    *number = (whole as i64).into();
                }
            }
            Json::Array(items) => {
                let Some(schema) = keyword("items").next() else { return Ok(()) };
                for (index, item) in items.iter_mut().enumerate() {
                    self.enter(format!("[{index}]"), item, &[schema])?;
                }
            }
            Json::Object(object) => {
                let known: Vec<_> = keyword("properties").filter_map(Json::as_object).flatten().collect();
                let open = keyword("additionalProperties").find(|schema| schema.is_object());
                for (mut key, mut value) in std::mem::take(object) {
                    // Each alternative may give the same key a schema of its own.
                    let (names, schemas): (Vec<&String>, Vec<_>) =
                        known.iter().copied().filter(|(name, _)| name.eq_ignore_ascii_case(&key)).unzip();
                    if let Some(name) = names.first() {
                        key.clone_from(name);
                        self.enter(format!(".{key}"), &mut value, &schemas)?;
                    } else if let Some(schema) = open {
                        self.enter(format!(".{key}"), &mut value, &[schema])?;
                    } else if !known.is_empty() && key != "$schema" && self.unknown.len() < Self::MAX_UNKNOWN
                    {
                        let hint = suggestion(&key, known.iter().map(|(name, _)| name.as_str()));
                        self.unknown.push(format!("unknown key \"{key}\"{}{hint}", self.at()));
                    }
                    if object.contains_key(&key) {
                        bail!("\"{key}\" stands twice{} in different letter cases; keep one", self.at());
                    }
                    object.insert(key, value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, step: String, json: &mut Json, schemas: &[&'a Json]) -> Result<()> {
        self.place.push(step);
        self.respell(json, schemas)?;
        self.place.pop();
        Ok(())
    }

    fn at(&self) -> String {
        match self.place.concat().trim_start_matches('.') {
            "" => String::new(),
            place => format!(" at {place}"),
        }
    }

    /// A schema, and every schema that it refers to or offers as an alternative.
    fn collect_forms(&self, schema: &'a Json, forms: &mut Vec<&'a Json>) {
        forms.push(schema);
        let reference = schema.get("$ref").and_then(Json::as_str);
        let target = reference.and_then(|to| self.root.pointer(to.trim_start_matches('#')));
        let lists = ["oneOf", "anyOf", "allOf"].into_iter().filter_map(|list| schema.get(list)?.as_array());
        for form in target.into_iter().chain(lists.flatten()) {
            self.collect_forms(form, forms);
        }
    }
}

/// For `skip_serializing_if`, to keep files short.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
