//! The flash limiter.
