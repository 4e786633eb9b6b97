PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: run test test-slow test-served test-clients test-cluster test-deployment test-containers test-postgres test-plugin reference screenshots simulate lint lint-js codemirror bench bench-heat bench-scale bench-listings bench-isolation bench-growth bench-cloud bench-workers bench-start bench-recovery bench-page bench-list bench-readers bench-validate bench-sizing bench-autoscaler constraints

run: .venv/run.stamp
	@exec $(BIN)/hearth serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m "not slow" $(ARGS)

test-slow: .venv/dev.stamp
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m slow $(ARGS)

# These two mostly wait, so more run at once than there are cores.
test-served: .venv/dev.stamp tests/javascript/node_modules/.package-lock.json
	$(BIN)/pytest --numprocesses 3 tests/serve tests/browser $(ARGS)

test-clients: .venv/clients.stamp .venv/other-clients.stamp .venv/terraform
	$(BIN)/pytest --numprocesses 4 tests/clients $(ARGS)

test-cluster: .venv/dev.stamp
	$(BIN)/pytest tests/cluster $(ARGS)

test-deployment: .venv/clients.stamp
	$(BIN)/pytest --numprocesses 2 tests/deployment --ignore tests/deployment/test_containers.py $(ARGS)

test-containers: .venv/dev.stamp
	$(BIN)/pytest tests/deployment/test_containers.py $(ARGS)

# The tests of code with queries of its own. The engine's other tests only repeat the same few.
OWN_QUERIES := tests/engine/state tests/commands tests/models tests/ops tests/notifications \
	tests/runtime tests/autoscaling tests/drift tests/dashboard/site \
	$(addprefix tests/api/test_,consistent_reads.py database_outage.py identity.py stacks.py) \
	$(addprefix tests/api/test_,resources_and_events.py sandbox_over_http.py software.py) \
	$(addprefix tests/api/test_,unusual_characters.py webhooks.py) \
	$(addprefix tests/dashboard/views/test_,groups.py operations.py overview.py)

test-postgres: .venv/dev.stamp
	$(BIN)/python -m tests.postgres --migrations --numprocesses auto --maxprocesses 4 -m "not slow" \
		$(or $(ARGS),$(OWN_QUERIES))

# The plug-in stays installed, so `make run` has its types too.
test-plugin: .venv/dev.stamp
	$(PIP) --constraint constraints.txt --editable '$(or $(PLUGIN),examples/plugin)'
	$(BIN)/pytest tests/cloud/test_lifecycle.py -m plugin $(ARGS)

reference: .venv/dev.stamp
	$(BIN)/python -m tests.release.reference

screenshots: .venv/dev.stamp
	TEST_SCREENSHOTS=docs/images $(BIN)/pytest tests/browser/test_tour.py tests/browser/test_overview.py

simulate: .venv/dev.stamp
	$(BIN)/python -m tests.simulation $(or $(ARGS),0-199)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: .venv/dev.stamp tests/javascript/node_modules/.package-lock.json
	$(BIN)/pytest tests/javascript $(ARGS)

# Rebuilds static/vendor/codemirror, which is committed so that running Hearth needs no Node.js.
codemirror:
	cd tools/codemirror && npm ci --ignore-scripts --no-audit --no-fund && node build.js

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks.large_group $(ARGS)

bench-heat: .venv/dev.stamp
	$(BIN)/python -m benchmarks.race $(ARGS)

bench-listings: .venv/dev.stamp
	for each in $(or $(ONLY),idle waiting); do \
		$(BIN)/python -m benchmarks.listings $$each $(ARGS) || exit; done

bench-scale: .venv/dev.stamp
	for each in $(or $(ONLY),members signal watchers); do \
		$(BIN)/python -m benchmarks.scale $$each $(ARGS) || exit; done

bench-isolation: .venv/dev.stamp
	for each in $(or $(ONLY),cloud flood body); do \
		$(BIN)/python -m benchmarks.isolation $$each $(ARGS) || exit; done

bench-growth: .venv/dev.stamp
	for each in $(or $(ONLY),create updates); do \
		$(BIN)/python -m benchmarks.growth $$each $(ARGS) || exit; done

bench-cloud: .venv/dev.stamp
	$(BIN)/python -m benchmarks.cloud $(ARGS)

bench-workers: .venv/dev.stamp
	$(BIN)/python -m benchmarks.workers $(ARGS)

bench-start: .venv/dev.stamp
	$(BIN)/python -m benchmarks.starting $(ARGS)

bench-recovery: .venv/dev.stamp
	$(BIN)/python -m benchmarks.recovery $(ARGS)

bench-page: .venv/dev.stamp
	$(BIN)/python -m benchmarks.large_page $(ARGS)

bench-list: .venv/dev.stamp
	$(BIN)/python -m benchmarks.many_stacks $(ARGS)

bench-readers: .venv/dev.stamp
	$(BIN)/python -m benchmarks.readers $(ARGS)

bench-validate: .venv/dev.stamp
	$(BIN)/python -m benchmarks.validation $(ARGS)

bench-sizing: .venv/dev.stamp
	$(BIN)/python -m benchmarks.sizing $(ARGS)

bench-autoscaler: .venv/dev.stamp
	$(BIN)/python -m benchmarks.autoscaler $(ARGS)

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(PIP) --editable '.[dev,clients]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

tests/javascript/node_modules/.package-lock.json: tests/javascript/package-lock.json
	cd tests/javascript && npm ci --ignore-scripts --no-audit --no-fund

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hearth needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing Hearth into .venv. The first time, that takes a minute or two.'
	$(PIP) --constraint constraints.txt --editable .
	@touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing Hearth and its test tools into .venv. The first time, that takes a few minutes.'
	$(PIP) --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/run.stamp

.venv/clients.stamp: .venv/dev.stamp
	$(PIP) --constraint constraints.txt --editable '.[dev,clients]'
	@touch $@

.venv/other-clients.stamp: tests/clients/requirements.txt | .venv/clients.stamp
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/other-clients
	$(BIN)/uv pip install --quiet --python .venv/other-clients --requirement $<
	@touch $@

# Without micromamba, Terraform's test is skipped.
.venv/terraform:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(CURDIR)/$@ \
		--channel conda-forge terraform terraform-provider-openstack
