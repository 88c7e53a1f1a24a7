//! One line of text as a picture: white, with its shape in alpha.

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, VariableFont, point};
use anyhow::{Result, ensure};
use image::{Rgba, RgbaImage};

const MAX_CHARACTERS: usize = 500;
/// A line is this high, unless that would make it wider than `MAX_WIDTH`.
const HEIGHT: f32 = 720.0;
const MAX_WIDTH: f32 = 3840.0;
/// Space to the left and right, in line heights.
const MARGIN: f32 = 0.15;

/// The picture, bottom row first, and the characters that the font lacks.
pub fn draw(text: &str) -> Result<(RgbaImage, String)> {
    ensure!(
        text.chars().count() <= MAX_CHARACTERS,
        "it is longer than the limit of {MAX_CHARACTERS} characters"
    );
    let mut font = FontRef::try_from_slice(damascene_fonts_inter::INTER_VARIABLE)?;
    // Bold, and the cut that is made for large sizes.
    font.set_variation(b"wght", 700.0);
    font.set_variation(b"opsz", 32.0);
    let line: String = text.trim().chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    let lacking = line.chars().filter(|c| font.glyph_id(*c).0 == 0).collect();

    let height = HEIGHT.min(MAX_WIDTH / lay_out(&font, &line, 1.0).1);
    let (glyphs, width) = lay_out(&font, &line, height);
    let mut image =
        RgbaImage::from_pixel(width.ceil() as u32, height.ceil() as u32, Rgba([255, 255, 255, 0]));
    let top = image.height() as i32 - 1;
    for outline in glyphs.into_iter().filter_map(|glyph| font.outline_glyph(glyph)) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            let (x, y) = (corner.x as i32 + x as i32, top - corner.y as i32 - y as i32);
            if let Some(pixel) = image.get_pixel_mut_checked(x as u32, y as u32) {
                pixel[3] = pixel[3].saturating_add((cover * 255.0).round() as u8);
            }
        });
    }
    Ok((image, lacking))
}

/// The glyphs in their places, and the line's width.
fn lay_out(font: &FontRef, line: &str, height: f32) -> (Vec<Glyph>, f32) {
    let font = font.as_scaled(height);
    let mut glyphs: Vec<Glyph> = Vec::new();
    let mut x = MARGIN * height;
    for id in line.chars().map(|character| font.glyph_id(character)) {
        x += glyphs.last().map_or(0.0, |last| font.kern(last.id, id));
        glyphs.push(id.with_scale_and_position(height, point(x, font.ascent())));
        x += font.h_advance(id);
    }
    (glyphs, x + MARGIN * height)
}
