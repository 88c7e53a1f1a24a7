//! Small rendered pictures of presets and plugins.
