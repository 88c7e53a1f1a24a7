//! Images, video and text as pictures.
