//! From text to its terms: words in lower case, and runs of them.

/// Its buffers serve one text after another.
#[derive(Default)]
pub struct Tokenizer {
    /// The words, each followed by a space.
    joined: String,
    /// Where each word starts, and then the end.
    starts: Vec<usize>,
}

impl Tokenizer {
    /// Each word, and each run of up to `ngrams` words with single spaces between them. A word is two or more letters,
    /// digits or underscores, as in scikit-learn, or one character of a script that has no spaces.
    pub fn terms(&mut self, text: &str, ngrams: usize) -> impl Iterator<Item = &str> {
        self.joined.clear();
        self.starts.clear();
        self.starts.push(0);
        let mut length = 0;
        for character in text.chars() {
            let stands_alone = is_written_without_spaces(character);
            if stands_alone || !is_in_words(character) {
                self.end_word(std::mem::take(&mut length) > 1);
            }
            if stands_alone {
                self.joined.push(character);
                self.end_word(true);
            } else if is_in_words(character) {
                self.joined.extend(character.to_lowercase());
                length += 1;
            }
        }
        self.end_word(length > 1);
        let (joined, starts) = (&self.joined, &self.starts);
        (1..=ngrams)
            .flat_map(move |count| starts.windows(count + 1).map(move |run| &joined[run[0]..run[count] - 1]))
    }

    fn end_word(&mut self, is_kept: bool) {
        if is_kept {
            self.joined.push(' ');
            self.starts.push(self.joined.len());
        } else {
            self.joined.truncate(self.starts.last().copied().unwrap_or(0));
        }
    }
}

/// Combining accents, and the signs of Indic scripts apart from their stops, belong to their letters.
#[inline]
pub fn is_in_words(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{966}'..='\u{dff}')
}

/// Kana and Chinese characters.
#[inline]
pub fn is_written_without_spaces(character: char) -> bool {
    matches!(character, '\u{3041}'..='\u{30fa}' | '\u{3400}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_words_in_lower_case_and_their_runs() {
        let terms =
            |text: &str, ngrams| Tokenizer::default().terms(text, ngrams).collect::<Vec<_>>().join("|");
        assert_eq!(terms("I won't WIN a £500 prize_2, Żółw!", 1), "won|win|500|prize_2|żółw");
        assert_eq!(terms("call me,  a now", 3), "call|me|now|call me|me now|call me now");
        assert_eq!([terms("ok免费", 2), terms(" ! a ", 2)], ["ok|免|费|ok 免|免 费", ""]);
    }
}
