//! Thumbnails: what they show, and what is kept of them.

use std::{fs, sync::Arc};

use image::{Rgb, RgbImage};
use virga::{
    library::plugins::Plugins,
    show::{Look, Stage},
    thumbnail::{SIZE, SameLook, Subject, Thumbnails},
};

use super::rig::Rig;
use crate::common::{Home, largest_difference, wait_for};

fn picture_of(home: &Home, shader: &str) -> Result<RgbImage, String> {
    let plugin = home.write("shader.fs", format!("/*{{}}*/\nvoid main() {{ {shader} }}"));
    let look = Look::of(vec![Stage::new(plugin.to_str().unwrap())]);
    let thumbnails = Thumbnails::start(home.path("thumbnails"), || Arc::new(Plugins::default()));
    thumbnails.want(vec![Subject::Look(SameLook(look.into()))], false);
    wait_for("a thumbnail", || thumbnails.finished().pop()).1
}

#[test]
fn a_thumbnail_is_upright_over_black_and_drawn_again_only_when_its_plugin_changes() {
    const RED_ABOVE: &str =
        "gl_FragColor = isf_FragNormCoord.y > 0.5 ? vec4(1, 0, 0, 1) : vec4(0, 0, 1, 0.2);";
    let home = Home::new();
    let drawn = picture_of(&home, RED_ABOVE).unwrap();
    assert_eq!([drawn[(9, 0)], drawn[(9, SIZE.height - 1)]], [Rgb([255, 0, 0]), Rgb([0, 0, 51])]);

    let kept = fs::read_dir(home.path("thumbnails")).unwrap().next().unwrap().unwrap().path();
    RgbImage::from_pixel(SIZE.width, SIZE.height, Rgb([90; 3])).save(kept).unwrap();
    assert!(largest_difference(&picture_of(&home, RED_ABOVE).unwrap()[(9, 0)].0, &[90; 3]) <= 1);
    assert_eq!(picture_of(&home, "gl_FragColor = vec4(0, 1, 0, 1);").unwrap()[(9, 0)], Rgb([0, 255, 0]));
    assert!(picture_of(&home, "nonsense;").unwrap_err().contains("shader.fs:2"));
}

#[test]
fn of_two_thousand_plugins_only_those_in_view_are_laid_out() {
    let home = Home::new();
    for number in 0..2000 {
        let header = format!(r#"/*{{ "CREDIT": "maker {number}." }}*/"#);
        home.write(
            &format!("data/plugins/p{number:04}.fs"),
            header + "void main() { gl_FragColor = vec4(1); }",
        );
    }
    let mut rig = Rig::start(home, Look::default(), |_| {});
    rig.click_on("Plugins");
    rig.click_on("Search");
    rig.frame([nannou_egui::egui::Event::Text("maker ".into())]);
    rig.text("p0000");
    assert!(rig.shapes.len() < 1000 && !rig.says("p1999"), "{} shapes", rig.shapes.len());
    rig.enter("1999.");
    assert_eq!(rig.stages(virga::show::Deck::Air), ["p1999"]);
}
