//! Fits the canvas to a display.
