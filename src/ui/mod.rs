//! egui panels that read state and send commands.
