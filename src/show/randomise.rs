use rand::Rng;

use super::{Desk, Look};
use crate::param::Kind;

/// The look with each unlocked parameter moved `amount` of the way to a random value, from 0 to 1.
pub fn randomise(look: &Look, desk: &Desk, amount: f64, rng: &mut impl Rng) -> Look {
    let mut look = look.clone();
    for stage in look.stages_mut().filter(|stage| !stage.bypass) {
        for param in desk.program(stage).into_iter().flat_map(|program| &program.params) {
            let mut value = stage.value(param);
            match param.kind {
                _ if stage.is_locked(&param.id) => continue,
                Kind::Event => continue,
                Kind::Toggle | Kind::Choice(_) if !rng.gen_bool(amount) => continue,
                Kind::Toggle | Kind::Choice(_) => value = param.with_travel(value, 0, rng.r#gen()),
                // A colour keeps its alpha, or half of all results would be invisible.
                _ => {
                    for part in 0..param.parts().min(3) {
                        let travel = param.travel(value, part);
                        value =
                            param.with_travel(value, part, travel + (rng.r#gen::<f64>() - travel) * amount);
                    }
                }
            }
            stage.set_value(&param.id, value);
        }
    }
    look
}
