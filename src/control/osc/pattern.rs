//! OSC's address patterns: `?`, `*`, `[a-z]`, `[!0-9]` and `{one,two}`. All the ways to match are
//! followed at once, so no pattern takes longer than its length times the name's.

pub fn is_pattern(address: &str) -> bool {
    address.contains(['?', '*', '[', '{'])
}

/// Whether one part of a pattern, between slashes, matches a name. A faulty pattern matches nothing.
pub fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, name) = (pattern.as_bytes(), name.as_bytes());
    // The lengths of name that the pattern so far can match, rising.
    let (mut reached, mut next) = (vec![0], Vec::new());
    while let (Some((&first, rest)), Some(&shortest)) = (pattern.split_first(), reached.first()) {
        pattern = rest;
        let mut step = |fits: &dyn Fn(u8) -> bool| {
            next.extend(
                reached.iter().filter(|at| name.get(**at).is_some_and(|byte| fits(*byte))).map(|at| at + 1),
            );
        };
        match first {
            b'*' => next.extend(shortest..=name.len()),
            b'?' => step(&|_| true),
            b'[' => {
                let Some(class) = enclosed(&mut pattern, b']') else { return false };
                step(&|byte| {
                    class.strip_prefix(b"!").map_or(holds(class, byte), |class| !holds(class, byte))
                });
            }
            b'{' => {
                let Some(words) = enclosed(&mut pattern, b'}') else { return false };
                let ends_here = |end: &usize| {
                    let mut words = words.split(|byte| *byte == b',');
                    words.any(|word| {
                        name[..*end].ends_with(word) && reached.binary_search(&(end - word.len())).is_ok()
                    })
                };
                next.extend((shortest..=name.len()).filter(ends_here));
            }
            _ => step(&|byte| byte == first),
        }
        std::mem::swap(&mut reached, &mut next);
        next.clear();
    }
    reached.last() == Some(&name.len())
}

fn enclosed<'a>(pattern: &mut &'a [u8], close: u8) -> Option<&'a [u8]> {
    let (inside, rest) = pattern.split_at(pattern.iter().position(|byte| *byte == close)?);
    *pattern = &rest[1..];
    Some(inside)
}

fn holds(mut class: &[u8], byte: u8) -> bool {
    loop {
        class = match class {
            [low, b'-', high, ..] if (low.min(high)..=low.max(high)).contains(&&byte) => return true,
            [_, b'-', _, rest @ ..] => rest,
            [own, ..] if *own == byte => return true,
            [_, rest @ ..] => rest,
            [] => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn patterns_match_as_the_specification_says() {
        let matching =
            ["*", "cell-12*", "cell-[0-9][!a-z]", "c*l*2", "{c,ce}ll-??", "{,x}cell[x-]12", "*{1,12}"];
        let others =
            ["", "cell-[0-9]", "cell-1[!2]", "cell-12?", "{cell", "cell-1[2", "CELL-12", "cell-[]12"];
        assert_eq!(matching.map(|pattern| matches(pattern, "cell-12")), [true; 7]);
        assert_eq!(others.map(|pattern| matches(pattern, "cell-12")), [false; 8]);
        assert!(!matches(&format!("{}b", "*a{a,}".repeat(40)), &"a".repeat(100)));
    }

    /// Tries every way in turn. Each piece of a pattern comes with what it stands for.
    fn slowly(pieces: &[(&str, &[&str])], name: &str) -> bool {
        match pieces {
            [] => name.is_empty(),
            [("*", _), rest @ ..] => (0..=name.len()).any(|skipped| slowly(rest, &name[skipped..])),
            [(_, words), rest @ ..] => {
                words.iter().filter_map(|word| name.strip_prefix(word)).any(|name| slowly(rest, name))
            }
        }
    }

    const PIECES: &[(&str, &[&str])] = &[
        ("*", &[]),
        ("a", &["a"]),
        ("?", &["a", "b", "c"]),
        ("[b-c]", &["b", "c"]),
        ("[!b]", &["a", "c"]),
        ("{a,ab,}", &["a", "ab", ""]),
    ];

    proptest! {
        #![proptest_config(crate::control::seeded(5000))]

        #[test]
        fn it_agrees_with_trying_every_way(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..6), name in "[abc]{0,6}") {
            let pattern: String = pieces.iter().map(|piece| piece.0).collect();
            prop_assert_eq!(matches(&pattern, &name), slowly(&pieces, &name));
        }

        #[test]
        fn a_star_after_any_text_loses_no_match(pattern in r"[ab*?\[\]{},!é-]{0,10}", name in "[abé,-]{0,5}") {
            prop_assert!(!matches(&pattern, &name) || matches(&(pattern.clone() + "*"), &name));
        }
    }
}
