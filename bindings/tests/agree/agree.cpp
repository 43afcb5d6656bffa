// As agree.c.
#include <limen.hpp>

#include <cstdio>

int main(int argc, char **argv) {
    const auto data = limen::Data::read(argv[1]);
    std::vector models{limen::fit(data, argv[2])};
    models[0].save(argv[3]);
    for (int at = 4; at < argc; at++) models.push_back(limen::Model::read(argv[at]));
    for (const auto &model : models) {
        for (double score : model.predict(data).scores().values) std::printf("%.17g\n", score);
    }
}
