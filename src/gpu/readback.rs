//! Brings pictures back from the GPU.
