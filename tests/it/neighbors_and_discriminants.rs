//! `knn`, `lda`, `one_class_svm`, `near_miss` and `centroids`, against their definitions.

use crate::common::*;

fn probabilities(train: &str, options: &str, recipe: &str, new: &str) -> Vec<f64> {
    numbers(&show_predictions(&predict(&fit(&read(train, options), recipe), &read(new, ""))), "rows.p_b")
}

#[test]
fn knn_gives_the_shares_of_the_nearest_rows() {
    let train = "x,n,class\n0,1,a\n1,1,a\n2,1,b\n3,4,a\n10,1,b\n";
    assert_close(&probabilities(train, "ignore=[n]", "knn(k=3)", "x\n0\n9\n"), &[1.0 / 3.0, 2.0 / 3.0], 1e-4);
    assert_close(&probabilities(train, "count=n", "knn(k=3)", "x\n0\n9\n"), &[1.0 / 3.0, 1.0 / 3.0], 1e-4);
    assert_close(&probabilities(train, "ignore=[n]", "knn(k=99)", "x\n0\n"), &[0.4], 1e-9);
}

#[test]
fn lda_gives_the_log_odds_of_gaussians_with_one_covariance() {
    // The means are (0, 0) and (2, 1). Within classes the variances are 2.5, and the covariance is 1.5.
    let around = |x: i32, y: i32, class| {
        [(2, 2), (-2, -2), (1, -1), (-1, 1)]
            .map(|(dx, dy)| format!("{},{},{class}\n", x + dx, y + dy))
            .concat()
    };
    let data =
        read(format!("x,y,class\n{}{}{}", around(0, 0, 'a'), around(0, 0, 'a'), around(2, 1, 'b')), "");
    for (shrinkage, weights) in [(0, [0.875, -0.125]), (1, [0.8, 0.4])] {
        let report = inspect(&fit(&data, &format!("lda(shrinkage={shrinkage})")));
        assert_close(&numbers(&report, "weights.weight"), &weights, 1e-6);
        assert_close(&metrics(&report, "bias"), &[0.5_f64.ln() - weights[0] - weights[1] / 2.0], 1e-6);
    }
}

#[test]
fn a_one_class_svm_leaves_out_the_share_nu_with_or_without_classes() {
    let random = &mut random(1);
    let rows: Vec<String> = (0..400).map(|_| format!("{},{}", normal(random), normal(random))).collect();
    let (recipe, plain) = ("one_class_svm(nu=0.2, gamma=0.5)", read(format!("x,y\n{}", rows.join("\n")), ""));
    let model = fit(&plain, recipe);
    let own = scores(&model, &plain);
    let [outside, not_inside] =
        [2e-3, -2e-3].map(|margin| own.iter().filter(|&&score| score > margin).count());
    assert!(outside <= 80 && (80..120).contains(&not_inside), "{outside} {not_inside}");
    let far = predict(
        &limen::model_from_bytes(&mut context(""), &bytes(&model)).unwrap(),
        &read("x,y\n9,9\n0,0\n", ""),
    );
    assert_eq!(texts(&show_predictions(&far), "rows.label"), ["outlier", "inlier"]);
    for others in ["", "7,7,fraud\n"] {
        let labelled = read(format!("x,y,class\n{},ok\n{others}", rows.join(",ok\n")), "");
        assert_close(&scores(&fit(&labelled, recipe), &plain), &own, 1e-9);
    }
}

#[test]
fn near_miss_keeps_the_nearest_rows_and_centroids_the_means_of_clusters() {
    let data = read("x,kind,class\n0,u,a\n1,u,a\n2,v,a\n100,v,a\n104,v,a\n99,v,a\n49,u,b\n60,u,b\n", "");
    assert_eq!(numbers(&show(&resample(&data, "near_miss(k=1)").0), "rows.x"), [100.0, 99.0, 49.0, 60.0]);
    let centres = show(&resample(&data, "standardize | centroids").0);
    assert_close(&numbers(&centres, "rows.x"), &[1.0, 101.0, 49.0, 60.0], 1e-12);
    assert_eq!(texts(&centres, "rows.kind"), ["u", "v", "u", "u"]);
}
