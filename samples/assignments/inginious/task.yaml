name: Sorting
context: Write ``sort``, without ``sorted``, ``list.sort`` or ``heapq``.
environment_type: docker
environment_id: default
environment_parameters:
  limits: { time: "30", hard_time: "60", memory: "300" }
  response_is_html: false
problems:
  sort:
    name: Your program
    type: code
    language: python
    header: ""
