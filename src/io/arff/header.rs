//! The declarations before `@data`.

use super::tokens::{ArffTokens, SpaceRule};
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Result};
use crate::io::lines::Lines;

pub enum AttributeType {
    Number,
    /// The levels, as declared.
    Nominal(Vec<String>),
    /// A string or a date, whose type is found from its cells.
    Text,
}

pub struct ArffHeader {
    pub names: Vec<String>,
    pub types: Vec<AttributeType>,
    /// The names after KEEL's `@inputs` and `@outputs`.
    pub inputs: Option<Vec<String>>,
    pub outputs: Option<Vec<String>>,
    /// It becomes `Join` once a level has had a space outside quotes.
    pub space_rule: SpaceRule,
}

impl ArffHeader {
    /// Leaves `lines` at `@data`.
    pub fn read(lines: &mut Lines) -> Result<Self> {
        let mut header = Self {
            names: Vec::new(),
            types: Vec::new(),
            inputs: None,
            outputs: None,
            space_rule: SpaceRule::Separate,
        };
        while lines.advance()? {
            let place = lines.text.place(lines.number);
            if header.declare(lines).map_err(|error| error.within(place))? {
                return Ok(header);
            }
        }
        Err(Error::data("there is no line `@data`").with_remedy("put it between the attributes and the rows"))
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| {
            Error::data(format!("`@inputs` or `@outputs` names {}, which is no attribute", quoted(name)))
                .with_remedy(suggest(name, self.names.iter().map(String::as_str), "the attributes are"))
        })
    }

    /// Returns whether the line is `@data`.
    fn declare(&mut self, lines: &mut Lines) -> Result<bool> {
        let line = lines.line().to_string();
        let mut tokens = ArffTokens::new(&line);
        let Some(keyword) = tokens.token(SpaceRule::Separate)? else {
            return tokens.require_done().map(|()| false);
        };
        match keyword.text.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => self.add_attribute(tokens, lines)?,
            "@inputs" | "@input" => self.inputs = Some(names(tokens)?),
            "@outputs" | "@output" => self.outputs = Some(names(tokens)?),
            "@data" if self.names.is_empty() => {
                return Err(Error::data("no `@attribute` comes before `@data`"));
            }
            "@data" if tokens.is_done() => return Ok(true),
            _ => {
                return Err(Error::data(format!("{} is no declaration", quoted(line.trim()))).with_remedy(
                    "start a comment with `%`, and put `@data` on a line of its own before the rows",
                ));
            }
        }
        Ok(false)
    }

    fn add_attribute(&mut self, mut tokens: ArffTokens, lines: &mut Lines) -> Result<()> {
        let name =
            tokens.token(SpaceRule::Separate)?.ok_or_else(|| Error::data("the attribute has no name"))?.text;
        let attribute_type = if tokens.take('{') {
            AttributeType::Nominal(self.levels(tokens, lines)?)
        } else {
            let token =
                tokens.token(SpaceRule::Separate)?.map(|token| token.text.into_owned()).unwrap_or_default();
            // KEEL puts a range after the type, with or without a space.
            match token.split('[').next().unwrap_or_default().to_ascii_lowercase().as_str() {
                "numeric" | "real" | "integer" => AttributeType::Number,
                "string" | "date" => AttributeType::Text,
                "relational" => {
                    return Err(Error::data(format!(
                        "the attribute {} holds a table in each row",
                        quoted(name)
                    ))
                    .with_remedy("flatten it first, as WEKA's filter MultiInstanceToPropositional does"));
                }
                _ => {
                    return Err(Error::data(format!(
                        "the attribute {} has the type {}",
                        quoted(name),
                        quoted(token)
                    ))
                    .with_remedy(
                        "use `numeric`, `string`, `date` or `{a, b}`, and quote a name that has spaces",
                    ));
                }
            }
        };
        self.names.push(name.into());
        self.types.push(attribute_type);
        Ok(())
    }

    /// The list may run over several lines.
    fn levels(&mut self, mut tokens: ArffTokens, lines: &mut Lines) -> Result<Vec<String>> {
        let mut levels = Vec::new();
        let mut is_closed = self.add_levels(&mut tokens, &mut levels)?;
        while !is_closed {
            if !lines.advance()? || lines.line().trim_start().starts_with('@') {
                return Err(Error::data("the list of levels is not closed")
                    .with_remedy("end it with `}`, and quote any level that holds `%`"));
            }
            is_closed = self.add_levels(&mut ArffTokens::new(lines.line()), &mut levels)?;
        }
        Ok(levels)
    }

    fn add_levels(&mut self, tokens: &mut ArffTokens, levels: &mut Vec<String>) -> Result<bool> {
        let space_rule = tokens.space_rule_of_list();
        while let Some(level) = tokens.token(space_rule)? {
            if !level.is_quoted && level.text.contains([' ', '\t']) {
                self.space_rule = SpaceRule::Join;
            }
            levels.push(level.text.into());
        }
        if tokens.take('}') { Ok(true) } else { tokens.require_done().map(|()| false) }
    }
}

fn names(mut tokens: ArffTokens) -> Result<Vec<String>> {
    std::iter::from_fn(|| tokens.token(SpaceRule::Separate).transpose())
        .map(|token| Ok(token?.text.into()))
        .collect()
}
