#!lua name=ledger
-- The Lua baseline for a whole button: it checks in, spends freezes and claims a daily reward, on a key for life. Its
-- Hash has plain numbers, and the frozen days as a bitmap. It reads the same dates as the module, but no zone, and it
-- checks nothing.

local byte, floor, ones, tail

local function build_tables()
  byte, floor, ones, tail = string.byte, math.floor, {}, {}
  for value = 0, 255 do
    ones[value] = value == 0 and 0 or ones[floor(value / 2)] + value % 2
    tail[value] = value % 2 == 0 and 0 or tail[floor(value / 2)] + 1
  end
end

local days_before = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }

local function day_number(date)
  local year, month, day = date:match('^(%d+)-(%d+)-(%d+)$')
  month = tonumber(month)
  return year * 365 + floor((month > 2 and year or year - 1) / 4) + days_before[month] + day
end

local function has(bitmap, day)
  return bit.band(byte(bitmap, floor(day / 8) + 1) or 0, bit.rshift(128, day % 8)) ~= 0
end

local function with(bitmap, day)
  local index = floor(day / 8) + 1
  local value = (byte(bitmap, index) or 0) + bit.rshift(128, day % 8)
  return bitmap:sub(1, index - 1) .. ('\0'):rep(index - 1 - #bitmap) .. string.char(value) .. bitmap:sub(index + 1)
end

local function streak_of(signed, frozen, day)
  local last, later, bor, ones_of = floor(day / 8) + 1, 2 ^ (7 - day % 8) - 1, bit.bor, ones
  local bytes = { byte(signed, 1, last) }
  -- Treat the last byte's days after `day` as signed, and subtract them from the count.
  bytes[last] = bor(bytes[last], later)
  local streak = -ones_of[later]
  for index = last, 1, -1 do
    local value = bytes[index]
    if value == 255 then
      streak = streak + 8
    else
      local kept = bor(value, byte(frozen, index) or 0)
      if kept ~= 255 then return streak + ones_of[value % 2 ^ tail[kept]] end
      streak = streak + ones_of[value]
    end
  end
  return streak
end

redis.register_function('button', function(keys, args)
  if not ones then build_tables() end
  local day, token = day_number(args[1]) - day_number(args[2]), args[3]
  local added = 1 - redis.call('SETBIT', keys[1], day, '1')
  local signed = redis.call('GET', keys[1])
  local state = redis.call('HMGET', keys[2], 'stock', 'unsettled', 'frozen', 'paid', 'token')
  local stock, frozen = tonumber(state[1]), state[3]
  for night = tonumber(state[2]), day - 1 do
    if stock == 0 then break end
    if not has(signed, night) and (has(signed, night - 1) or has(frozen, night - 1)) then
      stock, frozen = stock - 1, with(frozen, night)
    end
  end
  local grant = state[5] == token and 2 or tonumber(state[4]) < day and 1 or 0
  if grant == 1 and frozen == state[3] then
    redis.call('HSET', keys[2], 'unsettled', day, 'paid', day, 'token', token)
  elseif grant == 1 then
    redis.call('HSET', keys[2], 'unsettled', day, 'paid', day, 'token', token, 'stock', stock, 'frozen', frozen)
  end
  return { 'added', added, 'day', args[1], 'streak', streak_of(signed, frozen, day), grant }
end)
