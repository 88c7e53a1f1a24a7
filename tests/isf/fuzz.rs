//! Whatever is done to a file, loading it ends in a program or in an error within that file.

use proptest::{
    prelude::*,
    sample::{Index, select},
};
use virga::{
    param::Size,
    plugin::{Expression, Header},
};

use super::*;

const HEADER: &str = r#"/* { "INPUTS" : [ { "NAME" : "inputImage" , "TYPE" : "image" , "PLAYBACK" : { "SPEED" : "a" } } ,
    { "NAME" : "a" , "TYPE" : "float" , "MIN" : 1 , "MAX" : 4 , "CURVE" : "log" } ,
    { "NAME" : "b" , "TYPE" : "long" , "VALUES" : [ 1 , 2 ] , "LABELS" : [ "x" , "y" ] , "DEFAULT" : 2 } ,
    { "NAME" : "c" , "TYPE" : "point2D" , "DEFAULT" : [ 0 , 1 ] } ] , "IMPORTED" : { "d" : { "PATH" : "d.png" } } ,
    "PHASES" : [ { "NAME" : "e" , "RATE" : [ "a" , 2 ] , "PERIOD" : 3 } ] ,
    "PASSES" : [ { "TARGET" : "f" , "WIDTH" : "$WIDTH/$a" } ] } */"#;
const HEADER_WORDS: &str =
    r#"{ } [ ] , : null true -1 0 1e39 1e-320 "" "é" "a" "color" "NAME" "MIN" "PATH" */ /* //"#;

const CODE: &str = "
    #define TWICE(x) ( x + x ) \n #if defined ( TWICE ) && 1 < 2 \n uniform sampler2D other , more ; \n #endif \n
    precision highp float ; varying vec2 at [ 2 ] ; const int N = 2 ; struct Ray { vec2 to ; } ;
    float round ( float x ) { if ( x > 0. ) return 1. ; }
    vec4 look ( sampler2D image , inout Ray ray ) { return IMG_PIXEL ( image , round ( ray . to ) ) ; }
    void main ( ) { Ray ray = Ray ( at [ 1 ] * TWICE ( a ) ) ;
        for ( int n = 0 ; n < N ; n ++ ) switch ( b ) { default : break ; case 1 : ray . to += c ; }
        gl_FragColor = look ( inputImage , ray ) + IMG_SIZE ( other ) . x + PASSINDEX ; }";
const CODE_WORDS: &str = "( ) [ ] { } ; , . = # ## \\ \n #define #else #undef defined layout out const struct
    uniform IMG_SIZE texelFetch TWICE main float é \0 \" /* 0x 1e 99999999999 -1 ? :";

const EXPRESSION: &str = "max ( floor ( $WIDTH / 2 ) , - 1 ) ^ 2 >= 3 && ! if ( 1 , 2 , 3 )";
const EXPRESSION_WORDS: &str = "( ) , - ^ $ $a.x 1e999 0 / % min é .";

/// `text` with a few of its words removed, doubled or replaced by one of `others`.
fn mutated(text: &'static str, others: &'static str) -> impl Strategy<Value = String> {
    let others: Vec<_> = others.split(' ').collect();
    prop::collection::vec((any::<Index>(), 0..4, select(others)), 1..4).prop_map(move |edits| {
        let mut words: Vec<_> = text.split(' ').filter(|word| !word.is_empty()).collect();
        for (at, edit, other) in edits {
            let at = at.index(words.len());
            match edit {
                0 => drop(words.remove(at)),
                1 => words.insert(at, words[at]),
                2 => words.insert(at, other),
                _ => words[at] = other,
            }
        }
        words.join(" ")
    })
}

fn is_placed(error: &PluginError, text: &str) -> bool {
    error.line.is_none_or(|line| (1..=text.split('\n').count()).contains(&(line as usize)))
}

#[test]
fn the_unspoilt_texts_load() {
    load(&format!("{HEADER}{CODE}")).unwrap();
    Expression::parse(EXPRESSION, &[]).unwrap();
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_header_gives_usable_parameters_or_an_error(text in mutated(HEADER, HEADER_WORDS)) {
        match Header::of(&source("test.fs", &text)) {
            Ok(header) => prop_assert!(header.params.iter().all(|param| param.fit(param.default) == Some(param.default))),
            Err(error) => prop_assert!(is_placed(&error, &text), "{error}"),
        }
    }

    #[test]
    fn any_expression_gives_a_size_or_an_error(text in mutated(EXPRESSION, EXPRESSION_WORDS)) {
        let extent = virga::plugin::Extent { width: Expression::parse(&text, &[]).ok(), height: None };
        prop_assert!(extent.size(Size::FULL_HD, &[]).width >= 1);
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_code_gives_a_program_or_an_error(code in mutated(CODE, CODE_WORDS)) {
        let text = format!("{HEADER}\n{code}");
        if let Err(error) = load(&text) {
            prop_assert!(is_placed(&error, &text) && !error.cause.contains("translator"), "{error}");
        }
    }
}
