//! WGSL, the native form of a plugin.
