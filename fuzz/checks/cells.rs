//! Amounts, dates and text, as the cells of one column.

use super::{allowed, context, data, printable};

/// Each line is a cell. A model that was fitted to them scores each row alone as it does among the others.
pub fn cells(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let rows = text.lines().take(30).zip(0..);
    let rows: Vec<String> = rows
        .map(|(cell, row)| format!("{}\t\"{}\"\t{}\n", row % 3, cell.replace('"', "\"\""), row % 2))
        .collect();
    let load = |rows: &[String]| {
        data(
            format!("x\tcell\tclass\n{}", rows.concat()).as_bytes(),
            "header=true separator=tab features=[x, cell]",
        )
    };
    let Some(all) = load(&rows).filter(|all| all.rows() == rows.len()) else { return };
    printable(limen::describe(&mut context(), &all, ""));
    printable(limen::show_data(&mut context(), &all, ""));
    let recipes =
        ["", "dates |", "words(ngrams=2) |"].map(|step| format!("{step} impute | quantile | logistic"));
    let fit = |recipe: &String| allowed(limen::fit(&mut context(), &all, recipe, ""));
    let Some((model, _)) = recipes.iter().find_map(fit) else { return };
    let scores = |data| Some(allowed(limen::predict(&mut context(), &model, &data, ""))?.0.scores().to_vec());
    let together = scores(all.clone()).unwrap();
    for (row, score) in rows.chunks(1).zip(together) {
        assert!(load(row).and_then(scores).is_none_or(|alone| alone == [score]), "{row:?}");
    }
}
