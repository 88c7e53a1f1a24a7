//! The document, its commands and its files.
