// Runs the tests of the Python package, and the recipes of the manual.
#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

/// Debian's own, and the one that scripts/install-clients makes, which has the workflow tools.
constexpr std::string_view system_python = "/usr/bin";
constexpr std::string_view tools_python = "${XDG_CACHE_HOME:-$HOME/.cache}/gridq/clients/bin";

class Python : public LiveGrid {
 protected:
  void expect_success(std::string_view python, const std::string& command) const {
    if (box.run(fmt::format("{}/python3 -c 'import cloudpickle, pytest'", python)).exit_code != 0) {
      GTEST_SKIP() << "there is no Python with cloudpickle and pytest in " << python;
    }
    run(fmt::format(
        "export PATH={}:$PATH PYTHONPATH='{}' PYTHONDONTWRITEBYTECODE=1 USER=$(id -un)\n{}", python,
        source_file("python").string(), command));
  }

  void passes(const std::string& tests, std::string_view python = system_python) const {
    expect_success(python, fmt::format("python3 -m pytest -p no:cacheprovider --basetemp t '{}'",
                                       source_file("tests/python/" + tests).string()));
  }

  void follows_recipe(const std::string& heading, std::string_view python = system_python) const {
    expect_success(python, fmt::format("python3 '{}' '{}' '{}'",
                                       source_file("tests/python/recipe.py").string(),
                                       source_file("docs/recipes.md").string(), heading));
  }
};

TEST_F(Python, Client) { passes("test_client.py"); }
TEST_F(Python, Executor) { passes("test_executor.py"); }
TEST_F(Python, Recipe) { follows_recipe("Python"); }
TEST_F(Python, RecipeForMake) { follows_recipe("make"); }
TEST_F(Python, RecipeForAnOldSlurmScript) { follows_recipe("An old Slurm script"); }
TEST_F(Python, RecipeForNextflow) { follows_recipe("Nextflow"); }

using WorkflowTools = Python;

TEST_F(WorkflowTools, PipInstallsThePackage) { passes("test_install.py"); }
TEST_F(WorkflowTools, OldJoblib) { passes("test_joblib.py"); }
TEST_F(WorkflowTools, NewJoblib) { passes("test_joblib.py", tools_python); }
TEST_F(WorkflowTools, AnotherPythonVersion) {
  passes("test_tools.py::test_another_python_version_is_named", tools_python);
}
TEST_F(WorkflowTools, SubmititFailsAndCancels) {
  passes("test_tools.py::test_submitit", tools_python);
}
TEST_F(WorkflowTools, SubmititRequeues) {
  passes("test_tools.py::test_submitit_checkpoints_and_requeues_on_a_signal", tools_python);
}
TEST_F(WorkflowTools, ParslFailsAndCancels) { passes("test_tools.py::test_parsl", tools_python); }
TEST_F(WorkflowTools, DaskFailsAndCancels) { passes("test_tools.py::test_dask", tools_python); }
TEST_F(WorkflowTools, SnakemakeFailsAndCancels) {
  passes("test_tools.py::test_snakemake", tools_python);
}
TEST_F(WorkflowTools, RecipeForScikitLearn) { follows_recipe("scikit-learn"); }
TEST_F(WorkflowTools, RecipeForSnakemake) { follows_recipe("Snakemake"); }
TEST_F(WorkflowTools, RecipeForSubmitit) { follows_recipe("submitit", tools_python); }
TEST_F(WorkflowTools, RecipeForParsl) { follows_recipe("Parsl", tools_python); }
TEST_F(WorkflowTools, RecipeForDask) { follows_recipe("Dask", tools_python); }

}  // namespace
}  // namespace gridq::testing
