// Chooses between two recipes for synthetic payments, and then scores a new one.
#include <limen.hpp>

#include <iostream>
#include <random>

int main() try {
    std::mt19937 random(1);
    std::normal_distribution<double> noise;
    std::vector<double> x;
    std::vector<std::string> y;
    for (int row = 0; row < 2000; row++) {
        bool is_fraud = row % 20 == 0;
        x.push_back(noise(random) * (is_fraud ? 4 : 1));
        x.push_back(noise(random) + (is_fraud ? 1 : 0));
        y.push_back(is_fraud ? "fraud" : "ok");
    }
    auto payments = limen::Data::from(limen::row_major(x.data(), 2000, 2), {"amount", "hour"}).with({y});

    auto curved = limen::cv(payments, "standardize | smote | svm | threshold(fn_cost=10)", "folds=5");
    auto straight = limen::cv(payments, "logistic | threshold(fn_cost=10)", "folds=5");
    auto comparison = limen::compare({{"svm", curved}, {"logistic", straight}});
    std::cout << "AUC " << curved.report().number("auc") << '\n' << comparison.string("verdict") << '\n';
    for (const auto &warning : comparison.warnings()) std::cout << "warning: " << warning << '\n';

    auto model = limen::fit(payments, "standardize | smote | svm | threshold(fn_cost=10)");
    model.save("fraud.limen");
    double payment[] = {5.0, 1.0};
    std::cout << "score " << limen::Model::read("fraud.limen").score(payment) << '\n';
} catch (const limen::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
