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
