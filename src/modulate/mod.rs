//! What moves a parameter.
