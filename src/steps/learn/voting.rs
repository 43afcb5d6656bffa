//! One against one: a two-class machine for each pair of classes, and a vote.

use ndarray::{ArrayView2, ArrayViewMut2};

/// Every pair `[earlier, later]`, in order. The later class is the pair's positive one.
pub fn pairs(classes: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..classes).flat_map(move |earlier| (earlier + 1..classes).map(move |later| [earlier, later]))
}

/// Turns each pair's decisions (one row per pair, before its bias) into `scores`, one row per example.
///
/// With two classes the decision is the score. With more, a class scores its votes plus its summed
/// decisions squeezed into ±⅓, which ranks rows within a class. Among classes with the most votes the
/// earliest is the label, so the later ones are held just below it.
pub fn tally(decisions: ArrayView2<f64>, biases: &[f64], mut scores: ArrayViewMut2<f64>) {
    let (rows, classes) = scores.dim();
    if let [bias] = biases {
        scores.iter_mut().zip(decisions).for_each(|(score, decision)| *score = decision + bias);
        return;
    }
    let (mut votes, mut confidence) = (vec![0.0; classes * rows], vec![0.0; classes * rows]);
    for (([earlier, later], decisions), bias) in pairs(classes).zip(decisions.rows()).zip(biases) {
        let decisions = decisions.as_standard_layout();
        let decisions = decisions.as_slice().unwrap_or_default();
        for (class, sign) in [(earlier, -1.0), (later, 1.0)] {
            let own = votes[class * rows..].iter_mut().zip(&mut confidence[class * rows..]);
            for ((votes, confidence), decision) in own.zip(decisions) {
                *votes += f64::from(u8::from((decision + bias >= 0.0) == (sign > 0.0)));
                *confidence += sign * (decision + bias);
            }
        }
    }
    for (row, mut scores) in scores.rows_mut().into_iter().enumerate() {
        let of = |class: usize| (votes[class * rows + row], confidence[class * rows + row]);
        let score = |(votes, confidence): (f64, f64)| votes + confidence / (3.0 * (1.0 + confidence.abs()));
        let winner = (0..classes).rev().max_by(|&a, &b| of(a).0.total_cmp(&of(b).0)).unwrap_or_default();
        let ceiling = score(of(winner)).next_down();
        for (class, place) in scores.iter_mut().enumerate() {
            let own = score(of(class));
            *place = if class != winner && own > ceiling { ceiling } else { own };
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn a_tied_vote_goes_to_the_earlier_class_however_sure_the_others_are() {
        // 0 beats 1 narrowly, 2 beats 0 by far, 1 beats 2.
        let mut scores = Array2::zeros((1, 3));
        tally(array![[-0.1], [9.0], [-0.5]].view(), &[0.0; 3], scores.view_mut());
        assert!(scores.iter().all(|score| score.round() == 1.0));
        assert!(scores[[0, 0]] > scores[[0, 1]] && scores[[0, 0]] > scores[[0, 2]]);
    }
}
