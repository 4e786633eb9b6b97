DEPLOYMENT = """
    parameters: {config: {type: string}}
    resources:
      run:
        type: OS::Heat::SoftwareDeployment
        properties: {config: {get_param: config}, server: web-1, input_values: {who: world}}
    outputs: {said: {value: {get_attr: [run, said]}}}
"""
CONFIG = {
    "name": "greet",
    "group": "script",
    "config": "echo $who",
    "inputs": [{"name": "who"}],
    "outputs": [{"name": "said"}],
}


def test_a_stack_deploys_a_config_that_was_made_through_the_api(world, heat):
    config = heat.ask("POST", "/software_configs", CONFIG)["software_config"]
    stack = heat.start(DEPLOYMENT, parameters={"config": config["id"]})
    world.wait(1)

    (offer,) = heat.get("/software_deployments/metadata/web-1")["metadata"]
    (waiting,) = heat.get("/software_deployments", server_id="web-1")["software_deployments"]
    heat.change("POST", f"{stack}/resources/run/signal", {"said": "world"}, 200)

    assert (offer["config"], offer["inputs"][0]["value"]) == ("echo $who", "world")
    assert heat.get(f"/software_configs/{waiting['config_id']}")["software_config"] == offer
    done = heat.get(f"/software_deployments/{waiting['id']}")["software_deployment"]
    assert (waiting["status"], done["status"]) == ("IN_PROGRESS", "COMPLETE")
    assert heat.outputs(stack) == {"said": done["output_values"]["said"]} == {"said": "world"}
    refusal = heat.refusal("DELETE", f"/software_deployments/{done['id']}")
    assert "'run' of the stack 'shop'" in refusal["message"]


def test_a_stack_deploys_another_stacks_config(world, heat):
    holder = "resources: {c: {type: OS::Heat::SoftwareConfig, properties: {config: shared}}}"
    heat.create(holder, "holder")
    (config,) = heat.get("/software_configs")["software_configs"]

    heat.start(DEPLOYMENT, parameters={"config": config["id"]})
    world.wait(1)

    assert heat.get("/software_deployments/metadata/web-1")["metadata"][0]["config"] == "shared"


def test_a_config_stays_as_long_as_a_deployment_uses_it(heat):
    config = heat.ask("POST", "/software_configs", CONFIG)["software_config"]["id"]
    made = heat.ask("POST", "/software_deployments", {"config_id": config, "server_id": "web-1"})
    deployment = f"/software_deployments/{made['software_deployment']['id']}"

    heat.ask("PUT", deployment, {"status": "FAILED", "output_values": {"said": "no"}})

    shown = heat.get(deployment)["software_deployment"]
    assert (shown["status"], shown["output_values"]) == ("FAILED", {"said": "no"})
    assert "Delete that first" in heat.refusal("DELETE", f"/software_configs/{config}")["message"]
    heat.ask("DELETE", deployment, expect=204)
    heat.ask("DELETE", f"/software_configs/{config}", expect=204)
    assert heat.get("/software_configs")["software_configs"] == []


def test_a_stack_keeps_a_config_that_is_deleted(world, heat):
    config = heat.ask("POST", "/software_configs", CONFIG)["software_config"]["id"]
    stack = heat.start(DEPLOYMENT, parameters={"config": config})

    heat.ask("DELETE", f"/software_configs/{config}", expect=204)
    world.wait(1)

    heat.refusal("GET", f"/software_configs/{config}", expect=404)
    heat.change("POST", f"{stack}/resources/run/signal", {"said": "hi"}, 200)
    assert heat.outputs(stack) == {"said": "hi"}
