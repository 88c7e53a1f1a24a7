//! Finds, loads and watches plugin files.
