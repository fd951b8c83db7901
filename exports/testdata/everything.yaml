name: everything
description: One flow with every kind of block, and a switch to make it fail.
inputs:
  broken: {type: boolean, default: false, description: Fail after the payment}
  items: {type: array, default: [5, 0, 7]}
  api_token: {type: string, secret: true, default: hunter2-default}
  id: {type: integer, default: 9007199254740993}
steps:
  - name: has-items
    fail: the order is empty
    when: len(items) == 0
  - name: price
    set:
      total: ${{ sum(items) * 100 }}
      "a/b~c": {"0": first, list: [1, 2]}
      gone: null
      stamp: ${{ runId() != nil }}
  - name: nested
    set:
      '["a/b~c"].0': second
      '["a/b~c"].list[1]': 123456789012345678901234567890
  - unset: [gone]
  - name: vip
    if: total > 1000
    then:
      - name: 会员折扣计算
        set: {total: "${{ total * 0.9 }}"}
  - name: scores
    parallel:
      - name: credit
        task: echo
        with: {score: 7}
        into: credit
      - - name: fraud
          task: flaky
          retry: {times: 2, delay: 1ms}
          into: fraud
        - log: checked with ${{ api_token }}
      - name: cool-off
        sleep: 2ms
  - name: reserve-all
    foreach: items
    concurrency: 2
    tolerate: 1
    collect: ${{ held }}
    into: holds
    do:
      - name: in-stock
        fail: out of stock
        code: 409
        when: item == 0
      - name: reserve
        task: echo
        with: {sku: "${{ item }}"}
        into: held
        undo:
          - name: release
            task: echo
            with: {sku: "${{ item }}"}
            into: released
  - name: route
    switch:
      - when: total > 5000
        then: {name: by-hand, halt: too large}
      - when: total > 100
        then: {name: courier, set: {carrier: courier}}
    else: {name: post, set: {carrier: post}}
  - name: sync
    retry: {times: 1, delay: 1ms}
    steps:
      - {name: mark, set: {marked: true}}
      - {name: push, task: flaky}
  - name: guarded
    try:
      - {name: risky, fail: it did not work}
    catch:
      - {name: note, set: {caught: "${{ lastError.kind }}"}}
    finally:
      - {name: tidy, log: tidied}
  - name: pay
    subflow: ./parts/pay.yaml
    with: {amount: "${{ total }}"}
    into: payment
  - name: pay-again
    subflow: ./parts/pay.yaml
  - name: boom
    fail: the carrier refused the parcel, since its address is outside the area that it serves
    when: broken
  - name: done
    log: shipped
on_failure:
  - name: page
    log: ${{ lastError.message }}
