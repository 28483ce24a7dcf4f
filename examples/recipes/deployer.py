"""A small deployer, and a test of it, with only the standard library.

    python3 deployer.py [COMMAND...]

COMMAND starts Flinklet. The default is `flinklet`; in a checkout, give `node build/src/cli/main.js`.
"""

import http.client
import json
import subprocess
import sys
import time
import unittest
import uuid

COMMAND = sys.argv[1:] or ["flinklet"]
ATTEMPTS = 3


class Refused(Exception):
    pass


class SavepointFailed(Exception):
    pass


class Deployer:
    """Uses only Flink's own routes. Against Flink it would run a jar in place of posting a plan."""

    def __init__(self, host, port):
        self.address = (host, port)

    def call(self, method, path, body=None):
        """Sends again when no reply comes, so every request must be safe to repeat."""
        for attempt in range(1, ATTEMPTS + 1):
            connection = http.client.HTTPConnection(*self.address, timeout=30)
            try:
                payload = None if body is None else json.dumps(body)
                connection.request(method, path, payload, {"Content-Type": "application/json"})
                response = connection.getresponse()
                answer = json.load(response)
            except ConnectionError:
                if attempt == ATTEMPTS:
                    raise
                continue
            finally:
                connection.close()
            if response.status >= 400:
                raise Refused(" ".join(answer["errors"]))
            return answer

    def poll(self, path, is_done):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            answer = self.call("GET", path)
            if is_done(answer):
                return answer
            time.sleep(0.05)
        raise TimeoutError(path)

    def deploy(self, plan):
        # With an id chosen before the first attempt, a lost reply cannot start the job twice.
        job_id = uuid.uuid4().hex
        try:
            self.call("POST", "/jobs", {**plan, "jobId": job_id})
        except Refused as refusal:
            if "DuplicateJobSubmissionException" not in str(refusal):
                raise
        self.wait_until_running(job_id)
        return job_id

    def wait_until_running(self, job_id):
        self.poll(f"/jobs/{job_id}/status", lambda job: job["status"] == "RUNNING")

    def upgrade(self, job_id, plan):
        # Without a savepoint the old job stays: cancelling it would throw its state away.
        for _ in range(ATTEMPTS):
            trigger = uuid.uuid4().hex
            stop = {"targetDirectory": "s3://bucket/savepoints", "triggerId": trigger}
            self.call("POST", f"/jobs/{job_id}/stop", stop)
            outcome = self.poll(
                f"/jobs/{job_id}/savepoints/{trigger}",
                lambda operation: operation["status"]["id"] == "COMPLETED",
            )["operation"]
            if "location" in outcome:
                return self.deploy({**plan, "savepointPath": outcome["location"]})
            # Its tasks had stopped for the savepoint, so the job restarts.
            self.wait_until_running(job_id)
        raise SavepointFailed(outcome["failure-cause"]["stack-trace"])


def version(name):
    source = {"id": 1, "type": "Source: orders", "uid": "orders", "parallelism": 2}
    # Without a restart strategy, which checkpoints also bring, a failed stop ends the job.
    restarts = {
        "restart-strategy.type": "fixed-delay",
        "restart-strategy.fixed-delay.attempts": "10",
        "restart-strategy.fixed-delay.delay": "0 s",
    }
    return {"jobName": name, "configuration": restarts, "nodes": [source]}


class DeployerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE)
        address = json.loads(cls.server.stdout.readline())
        cls.deployer = Deployer(address["host"], address["port"])

    @classmethod
    def tearDownClass(cls):
        cls.server.terminate()
        cls.server.communicate()

    def setUp(self):
        self.call = self.deployer.call
        self.call("POST", "/sim/reset")

    def tearDown(self):
        self.assertEqual(self.call("GET", "/sim/journal?flagged=true")["entries"], [])
        for fault in self.call("GET", "/sim/faults")["faults"]:
            self.assertGreater(fault["fired"], 0, fault)

    def jobs(self):
        return {job["name"]: job["state"] for job in self.call("GET", "/jobs/overview")["jobs"]}

    def test_a_lost_reply_starts_one_job(self):
        request = {"method": "POST", "path": "/jobs"}
        self.call("POST", "/sim/faults", {"request": request, "effect": "lose-reply"})
        self.deployer.deploy(version("v1"))
        self.assertEqual(len(self.call("GET", "/jobs")["jobs"]), 1)

    def test_an_upgrade_survives_a_lost_reply_and_a_failed_savepoint(self):
        old = self.deployer.deploy(version("v1"))
        request = {"method": "POST", "path": "/jobs/*/stop"}
        self.call("POST", "/sim/faults", {"request": request, "effect": "lose-reply", "skip": 1})
        self.call("POST", "/sim/faults", {"effect": "fail-savepoint", "jobId": old})
        new = self.deployer.upgrade(old, version("v2"))
        self.assertEqual(self.jobs(), {"v1": "FINISHED", "v2": "RUNNING"})
        self.assertTrue(self.call("GET", f"/jobs/{new}/checkpoints")["latest"]["restored"])

    def test_without_a_savepoint_the_old_job_runs_on(self):
        old = self.deployer.deploy(version("v1"))
        self.call("POST", "/sim/faults", {"effect": "fail-savepoint", "times": "always"})
        with self.assertRaises(SavepointFailed):
            self.deployer.upgrade(old, version("v2"))
        self.assertEqual(self.jobs(), {"v1": "RUNNING"})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
