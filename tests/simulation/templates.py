"""Writes a design's parts as templates."""

import json

_PARAMETERS = {"word": "string", "extra": "boolean", "broken": "boolean"}
_READABLE = {"test": "output", "value": "value", "child": "word"}


def _resource(type_name, **properties):
    return {"type": type_name, "properties": properties}


class Template:
    """Builds a template.

    The method named after a part's kind returns its resource, and may add others.
    """

    def __init__(self, files, *, first_address):
        self._files, self._resources, self._outputs = files, {}, {}
        self._first_address = first_address
        self._latest = {"get_param": "word"}
        self._is_member = False

    def write(self, file, parts):
        earlier = []
        for part in parts:
            self._condition = {"condition": "extra"} if part.is_optional else {}
            own = getattr(self, f"_{part.kind}")(part)
            self._add(part.name, own | {"depends_on": earlier if part.follows else []})
            if not part.is_optional:
                earlier = [part.name]
                if part.kind in _READABLE:
                    self._latest = {"get_attr": [part.name, _READABLE[part.kind]]}
                elif part.kind in ("numbered", "scaled"):
                    self._outputs[part.name] = {"value": {"get_attr": [part.name, "refs"]}}
        template = {
            "heat_template_version": "2021-04-16",
            "parameters": {name: {"type": kind} for name, kind in _PARAMETERS.items()},
            "conditions": {name: {"get_param": name} for name in ("extra", "broken")},
            "resources": self._resources,
            "outputs": self._outputs | {"word": {"value": self._latest}},
        }
        self._files[file] = json.dumps(template)

    def _add(self, name, resource):
        self._resources[name] = resource | self._condition
        return {"get_resource": name}

    def _word(self, part):
        """A literal, a parameter or an attribute.

        A plan that changes the attribute sees it as unknown.
        """
        sources = {"parameter": {"get_param": "word"}, "attribute": self._latest}
        return sources.get(part.word, part.word)

    # In no cloud

    def _test(self, part):
        return _resource(
            "OS::Heat::TestResource",
            value=self._word(part),
            update_replace=part.replaces,
            wait_secs=part.seconds,
            fail=part.fails and {"get_param": "broken"},
        )

    def _value(self, part):
        return _resource("OS::Heat::Value", value=self._word(part))

    def _secret(self, part):
        return _resource("OS::Heat::RandomString", salt=self._word(part))

    def _handle(self, part):
        return _resource("OS::Heat::WaitConditionHandle")

    # In the cloud

    def _server(self, part):
        server = {"image": "cirros", "flavor": part.flavor, "networks": [{"network": "private"}]}
        word = self._word(part)
        server |= {"user_data": word} if part.replaces else {"metadata": {"word": word}}
        if part.has_port and not self._is_member:
            server["networks"] = [{"port": self._add(f"{part.name}_port", self._port(part))}]
        if part.has_volume and not self._is_member:
            ends = {"volume_id": self._add(f"{part.name}_volume", self._volume(part))}
            ends["instance_uuid"] = {"get_resource": part.name}
            self._add(f"{part.name}_link", _resource("OS::Cinder::VolumeAttachment", **ends))
        return _resource("OS::Nova::Server", **server)

    def _port(self, part):
        port = {"network": "private", "name": self._word(part)}
        # A fixed address only in the root, or two ports might ask for it.
        if part.has_address and self._first_address and not self._is_member:
            port["fixed_ips"] = [{"ip_address": f"10.0.0.{self._first_address + part.number}"}]
        if part.replaces:
            port["replacement_policy"] = {"if": ["broken", "REPLACE_ALWAYS", "AUTO"]}
        return _resource("OS::Neutron::Port", **port)

    def _volume(self, part):
        zone = {"availability_zone": "nova"} if part.is_zoned else {}  # a change replaces it
        return _resource("OS::Cinder::Volume", size=1, name=self._word(part), **zone)

    # Nested

    def _child(self, part):
        file = f"{part.name}{part.file}.yaml"
        Template(self._files, first_address=None).write(file, part.inside)
        given = {name: {"get_param": name} for name in _PARAMETERS}
        return _resource(file, **given | {"word": self._word(part)})

    def _member(self, group):
        self._is_member, (part,) = True, group.inside
        member = getattr(self, f"_{part.kind}")(part)
        self._is_member = False
        return member

    def _chain(self, part):
        member = self._member(part)
        return _resource(
            "OS::Heat::ResourceChain",
            resources=[member["type"]] * max(1, part.size),
            resource_properties=member["properties"],
            concurrent=part.replaces,
        )

    def _numbered(self, part):
        group = _resource(
            "OS::Heat::ResourceGroup",
            count=part.size,
            resource_def=self._member(part),
            removal_policies=[{"resource_list": part.removed}],
        )
        policy = {"rolling_update": _roll(part), "batch_create": {"max_batch_size": part.batch}}
        return group | ({"update_policy": policy} if part.batch else {})

    def _scaled(self, part):
        policy = _policy(part.name, 1 if part.replaces else -1, part.cooldown)
        self._add(f"{part.name}_policy", policy)
        return _resource(
            "OS::Heat::AutoScalingGroup",
            min_size=0,
            max_size=3,
            desired_capacity=part.size,
            resource=self._member(part),
            **({"rolling_updates": _roll(part)} if part.batch else {}),
        )

    def _shrink(self, part):
        return _policy(part.group, -1, part.cooldown)

    def _aws(self, part):
        policy = _resource(
            "AWS::AutoScaling::ScalingPolicy",
            AutoScalingGroupName={"get_resource": part.name},
            AdjustmentType="ChangeInCapacity",
            ScalingAdjustment=1 if part.replaces else -1,
            Cooldown=part.cooldown,
        )
        self._add(f"{part.name}_policy", policy)
        sizes = {"MinSize": 0, "MaxSize": 3, "DesiredCapacity": part.size}
        policy_name = "AutoScalingRollingUpdate"
        return self._launched(part, "AWS::AutoScaling::AutoScalingGroup", policy_name, sizes)

    def _instances(self, part):
        sizes = {"Size": part.size}
        return self._launched(part, "OS::Heat::InstanceGroup", "RollingUpdate", sizes)

    def _launched(self, part, type_name, policy_name, sizes):
        machine = {"ImageId": "cirros", "InstanceType": part.flavor, "UserData": self._word(part)}
        launch = _resource("AWS::AutoScaling::LaunchConfiguration", **machine)
        named = self._add(f"{part.name}_launch", launch)
        group = _resource(
            type_name, AvailabilityZones=["nova"], LaunchConfigurationName=named, **sizes
        )
        roll = {"MaxBatchSize": part.batch, "MinInstancesInService": part.in_service}
        return group | ({"update_policy": {policy_name: roll}} if part.batch else {})


def _policy(group, step, cooldown):
    return _resource(
        "OS::Heat::ScalingPolicy",
        auto_scaling_group_id={"get_resource": group},
        adjustment_type="change_in_capacity",
        scaling_adjustment=step,
        cooldown=cooldown,
    )


def _roll(part):
    return {
        "max_batch_size": part.batch,
        "min_in_service": part.in_service,
        "pause_time": part.pause,
    }
