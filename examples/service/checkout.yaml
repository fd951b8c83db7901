name: checkout
description: Reserve stock and charge a card, and give the stock back if the charge fails.
inputs:
  sku: {type: string}
  qty: {type: integer, default: 1}
  card: {type: string, secret: true}
steps:
  - name: check-qty
    fail: qty must be at least 1
    code: invalid
    when: qty < 1
  - task: reserve
    with: &line
      sku: ${{ sku }}
      qty: ${{ qty }}
    into: total
    undo:
      - task: release
        with: *line
  - task: charge
    with:
      card: ${{ card }}
      amount: ${{ total }}
    retry: {times: 2, delay: 50ms}
    into: receipt
result:
  total: ${{ total }}
  receipt: ${{ receipt }}
