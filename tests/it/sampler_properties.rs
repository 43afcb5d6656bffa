//! Samplers against brute-force references, and the invariants of the random ones. The synthetic tables have
//! integer columns, so ties and duplicates are common and the references' distances are exact.

use crate::common::*;
use limen::Data;
use rand::{RngExt, SeedableRng};

struct Table {
    numbers: Vec<Vec<f64>>,
    /// A category, for some tables.
    colours: Option<Vec<usize>>,
    classes: Vec<usize>,
    data: Data,
    distances: Vec<Vec<f64>>,
}

/// Mostly small. A few are long enough for a tree, and some are wide, sparse or mixed.
fn table(seed: u64) -> Table {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let (rows, width, span) = match seed % 30 {
        0 => (1500, 2, 45),
        1 => (700, 20, 3),
        _ => (random.random_range(4..60), random.random_range(1..4), random.random_range(1..12)),
    };
    let class_count: usize = random.random_range(2..5);
    let class = |row| {
        if row < class_count {
            row
        } else {
            random.random_range(0..2 * class_count).saturating_sub(class_count)
        }
    };
    let classes: Vec<usize> = (0..rows).map(class).collect();
    let mut number = |class: usize| (random.random_range(0..span) + class * span / 4) as f64;
    let numbers: Vec<Vec<f64>> =
        classes.iter().map(|&class| (0..width).map(|_| number(class)).collect()).collect();
    let (is_mixed, is_sparse) = (seed % 7 < 2, seed % 7 == 2);
    let levels = if rows > 100 { 400 } else { 3 };
    let colours = is_mixed.then(|| (0..rows).map(|_| random.random_range(0..levels)).collect::<Vec<usize>>());

    let line = |row: usize| {
        let cell = |(at, x)| if is_sparse { format!(" {}:{x}", at + 1) } else { format!(" {x}") };
        let colour = colours.as_ref().map_or(String::new(), |colours| format!(" {}", colours[row]));
        format!("{}{}{colour}\n", classes[row], numbers[row].iter().enumerate().map(cell).collect::<String>())
    };
    let options = match (is_sparse, is_mixed) {
        (true, _) => String::new(),
        (_, true) => format!("label=1 categorical={}", width + 2),
        _ => "label=1".into(),
    };
    let data = read((0..rows).map(line).collect::<String>(), &options);
    let distance = |a: usize, b: usize| {
        let differs = colours.as_ref().is_some_and(|colours| colours[a] != colours[b]);
        numbers[a].iter().zip(&numbers[b]).map(|(x, y)| (x - y) * (x - y)).sum::<f64>()
            + 2.0 * f64::from(differs)
    };
    let distances = (0..rows).map(|a| (0..rows).map(|b| distance(a, b)).collect()).collect();
    Table { numbers, colours, classes, data, distances }
}

fn tables() -> impl Iterator<Item = Table> {
    (0..120).inspect(|seed| println!("seed {seed}")).map(table)
}

impl Table {
    fn all(&self) -> Vec<usize> {
        (0..self.classes.len()).collect()
    }

    fn members(&self, class: usize) -> Vec<usize> {
        self.all().into_iter().filter(|&row| self.classes[row] == class).collect()
    }

    fn sizes(&self) -> Vec<usize> {
        (0..=*self.classes.iter().max().unwrap()).map(|class| self.members(class).len()).collect()
    }

    fn minority(&self) -> usize {
        let sizes = self.sizes();
        (0..sizes.len()).rev().min_by_key(|&class| sizes[class]).unwrap()
    }

    fn nearest(&self, row: usize, among: &[usize], k: usize) -> Vec<usize> {
        let mut others: Vec<usize> = among.iter().copied().filter(|&other| other != row).collect();
        others.sort_by(|&a, &b| self.distances[row][a].total_cmp(&self.distances[row][b]).then(a.cmp(&b)));
        others.truncate(k);
        others
    }

    fn votes(&self, row: usize, k: usize) -> [usize; 4] {
        let mut votes = [0; 4];
        self.nearest(row, &self.all(), k).into_iter().for_each(|other| votes[self.classes[other]] += 1);
        votes
    }

    fn is_misclassified(&self, row: usize, k: usize) -> bool {
        let votes = self.votes(row, k);
        votes.iter().any(|&count| count > votes[self.classes[row]])
    }

    fn other_class_count(&self, row: usize, k: usize) -> usize {
        let votes = self.votes(row, k);
        votes.iter().sum::<usize>() - votes[self.classes[row]]
    }

    fn without_tomek_links(&self, rows: &[usize], protected: Option<usize>) -> Vec<usize> {
        let radius = |&a: &usize| {
            rows.iter().filter(|&&b| b != a).map(|&b| self.distances[a][b]).fold(f64::MAX, f64::min)
        };
        let ends: Vec<(usize, f64)> = rows.iter().copied().zip(rows.iter().map(radius)).collect();
        let is_linked = |(a, own): (usize, f64)| {
            let is_partner = |&(b, theirs): &(usize, f64)| {
                self.classes[a] != self.classes[b] && [own, theirs] == [self.distances[a][b]; 2]
            };
            ends.iter().any(is_partner)
        };
        ends.iter()
            .filter(|&&end| Some(self.classes[end.0]) == protected || !is_linked(end))
            .map(|end| end.0)
            .collect()
    }

    fn condensed(&self, seed: usize, passes: usize) -> Vec<usize> {
        let mut store = [self.members(self.minority()), vec![seed]].concat();
        for _ in 0..passes {
            let before = store.len();
            for row in self.all() {
                if !store.contains(&row) && self.classes[self.nearest(row, &store, 1)[0]] != self.classes[row]
                {
                    store.push(row);
                }
            }
            if store.len() == before {
                break;
            }
        }
        store.sort_unstable();
        store
    }

    /// The rows that an undersampler keeps. Asserts that their values are unchanged.
    fn kept(&self, recipe: &str) -> Vec<usize> {
        let result = match limen::resample(&mut context(""), &self.data, recipe, "") {
            Err(error) if error.message().contains("every row") => return Vec::new(),
            result => result.unwrap().0,
        };
        let kept: Vec<usize> =
            result.origins().unwrap().map(|(row, neighbor)| neighbor.map_or(row, |_| usize::MAX)).collect();
        let (old, new) = (cells(&self.data), cells(&result));
        assert!(kept.is_sorted_by(|a, b| a < b) && kept.iter().map(|&row| &old[row]).eq(&new), "{recipe}");
        kept
    }

    /// How many rows an oversampler made from each row. Asserts that every new row follows its rules.
    fn quotas(&self, step: &str, k: Option<usize>) -> Vec<usize> {
        let recipe = format!("{step}(ratio=0.8{})", k.map_or(String::new(), |k| format!(", k={k}")));
        let (result, report) = resample(&self.data, &recipe);
        let size = self.sizes().into_iter().max().unwrap() * 4 / 5;
        assert_eq!(
            numbers(&report, "classes.rows"),
            self.sizes().iter().map(|&rows| rows.max(size) as f64).collect::<Vec<_>>()
        );
        let (old, new, mut quotas) = (cells(&self.data), cells(&result), vec![0; self.classes.len()]);
        assert_eq!(new[..old.len()], old);
        let made = result.origins().unwrap().zip(result.labels().unwrap()).zip(&new).skip(old.len());
        for (((source, neighbor), class), values) in made {
            quotas[source] += 1;
            assert_eq!(class, Some(self.classes[source]));
            let neighbors = self.nearest(source, &self.members(self.classes[source]), k.unwrap_or(0));
            let Some(neighbor) = neighbor else {
                assert!(neighbors.is_empty() && *values == old[source]);
                continue;
            };
            assert!(neighbors.contains(&neighbor));
            let ends = || self.numbers[source].iter().zip(&self.numbers[neighbor]).zip(values);
            let step_size = ends()
                .find(|((near, far), _)| near != far)
                .map_or(0.0, |((near, far), x)| (x - near) / (far - near));
            assert!(
                (0.0..=1.0).contains(&step_size)
                    && ends().all(|((near, far), x)| (near + step_size * (far - near) - x).abs() < 1e-9)
            );
            if let Some(colours) = &self.colours {
                let count = |&&row: &&usize| {
                    neighbors.iter().filter(|&&other| colours[other] == colours[row]).count()
                };
                assert_eq!(values.last(), old[*neighbors.iter().rev().max_by_key(count).unwrap()].last());
            }
        }
        quotas
    }
}

fn cells(data: &Data) -> Vec<Vec<f64>> {
    let mut cells = vec![vec![0.0; data.features()]; data.rows()];
    data.entries().for_each(|(row, column, value)| cells[row][column] = value);
    cells
}

fn are_even(quotas: impl Iterator<Item = usize> + Clone) -> bool {
    quotas.clone().max().unwrap() - quotas.min().unwrap() <= 1
}

#[test]
fn tomek_agrees_with_brute_force() {
    for table in tables() {
        assert_eq!(table.kept("tomek"), table.without_tomek_links(&table.all(), Some(table.minority())));
        assert_eq!(table.kept("tomek(remove=all)"), table.without_tomek_links(&table.all(), None));
    }
}

#[test]
fn enn_and_ncr_agree_with_brute_force() {
    for (table, k) in tables().zip([3, 1, 4, 5, 2, 70, 3].into_iter().cycle()) {
        let (all, minority) = (table.all(), table.minority());
        let misclassified: Vec<bool> = all.iter().map(|&row| table.is_misclassified(row, k)).collect();
        let misclassified_minority = table.members(minority).into_iter().filter(|&row| misclassified[row]);
        let misleading: Vec<usize> =
            misclassified_minority.flat_map(|row| table.nearest(row, &all, k)).collect();
        let those =
            |stays: &dyn Fn(usize) -> bool| all.iter().copied().filter(|&row| stays(row)).collect::<Vec<_>>();
        assert_eq!(table.kept(&format!("enn(k={k}, remove=all)")), those(&|row| !misclassified[row]));
        assert_eq!(
            table.kept(&format!("enn(k={k})")),
            those(&|row| table.classes[row] == minority || !misclassified[row])
        );
        assert_eq!(
            table.kept(&format!("ncr(k={k})")),
            those(&|row| table.classes[row] == minority || !(misclassified[row] || misleading.contains(&row)))
        );
    }
}

#[test]
fn cnn_and_oss_agree_with_brute_force_for_some_seed_row() {
    for table in tables().filter(|table| table.sizes().len() == 2 && table.classes.len() < 100) {
        let (seeds, minority) = (table.members(1 - table.minority()), Some(table.minority()));
        let [cnn, oss] = ["cnn", "oss"].map(|step| table.kept(step));
        assert!(seeds.iter().any(|&seed| table.condensed(seed, usize::MAX) == cnn));
        assert!(
            seeds.iter().any(|&seed| table.without_tomek_links(&table.condensed(seed, 1), minority) == oss)
        );
    }
}

#[test]
fn what_cnn_keeps_classifies_every_other_row_correctly() {
    for table in tables() {
        let (kept, minority) = (table.kept("cnn"), table.minority());
        for row in table.all().into_iter().filter(|row| !kept.contains(row)) {
            assert!(
                table.classes[row] != minority
                    && table.classes[table.nearest(row, &kept, 1)[0]] == table.classes[row]
            );
        }
    }
}

#[test]
fn undersample_reduces_each_class_to_size() {
    for table in tables() {
        let (kept, size) = (table.kept("undersample(ratio=0.75)"), table.sizes()[table.minority()] * 4 / 3);
        for (class, rows) in table.sizes().into_iter().enumerate() {
            assert_eq!(kept.iter().filter(|&&row| table.classes[row] == class).count(), rows.min(size));
        }
    }
}

#[test]
fn oversample_and_smote_use_every_source_evenly() {
    for table in tables() {
        for quotas in [table.quotas("oversample", None), table.quotas("smote", Some(3))] {
            assert!(
                (0..table.sizes().len())
                    .all(|class| are_even(table.members(class).iter().map(|&row| quotas[row])))
            );
        }
    }
}

#[test]
fn borderline_smote_grows_only_from_rows_in_danger() {
    for table in tables() {
        let (quotas, m) = (table.quotas("borderline_smote", Some(4)), 10.min(table.classes.len() - 1));
        for members in (0..table.sizes().len()).map(|class| table.members(class)) {
            let is_in_danger = |&row: &usize| (m..2 * m).contains(&(2 * table.other_class_count(row, m)));
            let (mut sources, mut others): (Vec<usize>, Vec<usize>) =
                members.into_iter().partition(is_in_danger);
            if sources.is_empty() {
                sources.append(&mut others);
            }
            assert!(
                are_even(sources.iter().map(|&row| quotas[row]))
                    && others.iter().all(|&row| quotas[row] == 0)
            );
        }
    }
}

#[test]
fn adasyn_s_quotas_agree_with_handing_out_one_row_at_a_time() {
    for table in tables() {
        let quotas = table.quotas("adasyn", Some(5));
        for members in (0..table.sizes().len()).map(|class| table.members(class)) {
            let found: Vec<usize> = members.iter().map(|&row| quotas[row]).collect();
            let mut densities: Vec<usize> =
                members.iter().map(|&row| table.other_class_count(row, 5)).collect();
            if densities.iter().all(|&density| density == 0) {
                densities.fill(1);
            }
            let (total, sum, mut wanted) =
                (found.iter().sum::<usize>(), densities.iter().sum::<usize>(), vec![0; densities.len()]);
            for _ in 0..total {
                let shortfall = |&at: &usize| (total * densities[at]) as i64 - (wanted[at] * sum) as i64;
                let next = (0..densities.len()).rev().max_by_key(shortfall).unwrap();
                wanted[next] += 1;
            }
            assert_eq!(found, wanted);
        }
    }
}

#[test]
fn example_types_agree_with_brute_force() {
    for table in tables().filter(|table| table.classes.len() > 5) {
        let report = limen::describe(&mut context(""), &table.data, "k=5").unwrap();
        let kind = |row| {
            ["safe", "safe", "borderline", "borderline", "rare", "outlier"][table.other_class_count(row, 5)]
        };
        let types: Vec<&str> = table.all().into_iter().map(kind).collect();
        assert_eq!(texts(&report, "row_types.type"), types);
        for name in ["safe", "borderline", "rare", "outlier"] {
            let count = |class| table.members(class).iter().filter(|&&row| types[row] == name).count() as f64;
            let wanted: Vec<f64> = (0..table.sizes().len()).map(count).collect();
            assert_eq!(numbers(&report, &format!("example_types.{name}")), wanted);
        }
    }
}

#[test]
fn scaling_breaks_no_tie_wherever_the_origin_is() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for rows in [40, 2000] {
        let cells: Vec<(u32, bool)> =
            (0..rows).map(|_| (random.random_range(0..2 * rows), random.random_bool(0.3))).collect();
        let kept = |origin: f64, recipe: String| {
            let lines: String =
                cells.iter().map(|(x, class)| format!("{},{class}\n", origin + f64::from(*x))).collect();
            resample(&read(format!("x,class\n{lines}"), ""), &recipe).0.origins().unwrap().collect::<Vec<_>>()
        };
        for steps in ["tomek", "enn", "cnn", "adasyn", "undersample | tomek"] {
            for (origin, scaling) in
                [(0.0, "standardize"), (1.7e9, "standardize"), (-5.0, "minmax | standardize")]
            {
                assert!(kept(origin, format!("{scaling} | {steps}")) == kept(0.0, steps.into()), "{steps}");
            }
        }
    }
}
