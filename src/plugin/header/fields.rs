//! A header's JSON objects, read as loosely as ISF hosts read them.

use serde_json::{Map, Value as Json};

/// Keys match in any letter case, and a null is the same as no key.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Map<String, Json>);

impl<'a> Fields<'a> {
    pub fn get(self, key: &str) -> Option<&'a Json> {
        let in_any_case = || self.0.iter().find(|(own, _)| own.trim().eq_ignore_ascii_case(key));
        self.0.get(key).or_else(|| Some(in_any_case()?.1)).filter(|value| !value.is_null())
    }

    /// Empty where the key is missing.
    pub fn text(self, key: &str) -> String {
        self.get(key).map(text).unwrap_or_default()
    }

    pub fn number(self, key: &str) -> Result<Option<f64>, String> {
        match *self.numbers(key)? {
            [] => Ok(None),
            [number] => Ok(Some(number)),
            _ => Err(format!("{key} must be one number")),
        }
    }

    /// Empty where the key is missing.
    pub fn numbers(self, key: &str) -> Result<Vec<f64>, String> {
        let given = self.list(key).iter().filter(|item| *item != "");
        given
            .map(|item| number(item).ok_or_else(|| format!("{key} has {item} where a number belongs")))
            .collect()
    }

    pub fn flag(self, key: &str) -> Result<bool, String> {
        Ok(self.number(key)?.is_some_and(|number| number > 0.0))
    }

    /// A lone value counts as a list of one.
    pub fn list(self, key: &str) -> &'a [Json] {
        match self.get(key) {
            Some(Json::Array(items)) => items,
            Some(item) => std::slice::from_ref(item),
            None => &[],
        }
    }

    pub fn object(self, key: &str) -> Result<Option<Self>, String> {
        self.get(key).map(|value| object(key, value)).transpose()
    }

    pub fn objects(self, key: &str) -> Result<Vec<Self>, String> {
        self.list(key).iter().map(|item| object(key, item)).collect()
    }
}

fn object<'a>(key: &str, value: &'a Json) -> Result<Fields<'a>, String> {
    value.as_object().map(Fields).ok_or_else(|| format!("{key} has {value} where a {{ … }} belongs"))
}

pub fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into())
}

/// A number, a boolean, or either in quotes.
pub fn number(value: &Json) -> Option<f64> {
    match text(value).to_ascii_lowercase().as_str() {
        "true" | "yes" => Some(1.0),
        "false" | "no" => Some(0.0),
        other => other.parse().ok().filter(|number: &f64| (*number as f32).is_finite()),
    }
}
